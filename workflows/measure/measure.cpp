#include "workflows/measure/measure.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/progress.h"
#include "support/text.h"
#include "workflows/measure/workload_runs.h"

namespace whyslow {
namespace {

// The same benchmark, with no parameter smaller and some numeric one larger.
bool is_larger(const Workload& workload, const Workload& than) {
  if (workload.name != than.name || workload.params.size() != than.params.size()) return false;
  return workload.params != than.params && std::ranges::all_of(workload.params, [&](const auto& parameter) {
           const auto other = than.params.find(parameter.first);
           if (other == than.params.end()) return false;
           const auto other_size = parse_number<double>(other->second);
           return parameter.second == other->second ||
                  (other_size && parse_number<double>(parameter.second) > other_size);
         });
}

void skip_sizes_past_a_timeout(Trial& trial, std::span<const Trial> earlier) {
  for (const Trial& smaller : earlier) {
    for (std::size_t side = 0; side < trial.workload().runners.size(); ++side) {
      if (smaller.status_of(side) == Status::timeout && trial.status_of(side) == Status::ok &&
          is_larger(trial.workload(), smaller.workload())) {
        trial.skip(side, case_title({smaller.workload().name, smaller.workload().params}) + " timed out");
      }
    }
  }
}

std::string rough_time(Seconds time) {
  constexpr double kLongestInSeconds = 120;
  return time.count() <= kLongestInSeconds ? fmt::format("{:.0f} s", std::ceil(time.count()))
                                           : fmt::format("{:.0f} min", time.count() / 60);
}

using Clock = std::chrono::steady_clock;

// Decides which trial runs next, and keeps the caller informed.
class Scheduler {
 public:
  Scheduler(const std::vector<Workload>& workloads, const MeasureOptions& options) : options_(&options) {
    trials_.reserve(workloads.size());
    for (const Workload& workload : workloads) trials_.emplace_back(workload, trials_.size(), options, reported_);
  }

  Measurement run() {
    try {
      warm_up_for_estimate();
      // With a total budget, every case gets its first look before any gets a second.
      for (Trial& trial : trials_) advance(trial, options_->total_budget ? Goal::first_look : Goal::verdict);
      while (Trial* trial = least_served()) advance(*trial, Goal::one_block);
    } catch (...) {
      if (options_->on_progress) options_->on_progress(results(false));
      throw;
    }
    return results(true);
  }

 private:
  enum class Goal { one_block, first_look, verdict };

  std::size_t number_of(const Trial& trial) const { return &trial - trials_.data(); }
  static std::string title_of(const Trial& trial) {
    return case_title({trial.workload().name, trial.workload().params});
  }

  Seconds budget_left() const { return options_->total_budget.value_or(Seconds::max()) - (Clock::now() - start_); }

  void warm_up(Trial& trial) {
    if (!trial.needs_warm_up()) return;
    if (!options_->quiet) progress::update(title_of(trial));
    skip_sizes_past_a_timeout(trial, std::span(trials_).first(number_of(trial)));
    trial.warm_up();
  }

  // A long suite is estimated from its start, so that the first verdicts come soon.
  void warm_up_for_estimate() {
    constexpr Seconds kLongestWait{3};
    if (!options_->warm_up || trials_.empty()) return;
    if (!options_->quiet) progress::stage("warming up");
    Seconds least{}, most{};
    std::size_t known = 0;
    for (; known < trials_.size() && (known == 0 || Clock::now() - start_ < std::min(kLongestWait, budget_left()));
         ++known) {
      warm_up(trials_[known]);
      least += trials_[known].least_time_left();
      most += trials_[known].most_time_left();
    }
    if (options_->quiet || most == Seconds{}) return;
    const double scale = static_cast<double>(trials_.size()) / known;
    const std::string soonest = rough_time(std::min(least * scale, options_->total_budget.value_or(Seconds::max())));
    const std::string latest = rough_time(std::min(most * scale, options_->total_budget.value_or(Seconds::max())));
    progress::note(fmt::format("measuring will take about {}{}", soonest,
                               soonest == latest ? "" : " if the answer is clear, and at most " + latest));
  }

  bool can_afford(const Trial& trial) const { return trial.round_time() * (2 - trial.rounds() % 2) < budget_left(); }

  Trial* least_served() {
    Trial* least = nullptr;
    for (Trial& trial : trials_) {
      if (!settled_.contains(&trial) && can_afford(trial) && (least == nullptr || trial.spent() < least->spent()))
        least = &trial;
    }
    return least;
  }

  void advance(Trial& trial, Goal goal) {
    if (!can_afford(trial)) return;
    if (!options_->quiet && goal != Goal::one_block && !trial.is_finished()) {
      const std::string place =
          trials_.size() > 1 ? fmt::format(" ({} of {})", number_of(trial) + 1, trials_.size()) : "";
      progress::stage(fmt::format("measuring {}{}", title_of(trial), place));
    } else if (!options_->quiet && goal == Goal::one_block && !std::exchange(is_past_first_looks_, true)) {
      progress::stage("measuring the undecided cases");
    }
    warm_up(trial);
    while (!trial.is_finished()) {
      if (!can_afford(trial) || (goal == Goal::first_look && trial.has_fewest_rounds())) return;
      tell_progress(trial);
      trial.run_round();
      has_news_ = true;
      if (goal == Goal::one_block && trial.rounds() % 2 == 0 && !trial.is_finished()) return;
    }
    settled_.insert(&trial);
    has_news_ = true;
    if (!options_->on_settled) return;
    Measurement part;
    trial.add_results(part);
    options_->on_settled(part.cases);
    if (settled_.size() < trials_.size()) save_progress(trial.round_time());
  }

  void tell_progress(const Trial& trial) {
    constexpr Seconds kSaveInterval{1};
    if (Clock::now() - saved_at_ + trial.round_time() > kSaveInterval) save_progress(trial.round_time());
    if (options_->quiet) return;
    const Seconds left = options_->total_budget ? budget_left() : trial.most_time_left();
    progress::update(
        fmt::format("{}run {} a side", is_past_first_looks_ ? title_of(trial) + ", " : "", trial.rounds() + 1), left);
  }

  void save_progress(Seconds next_round) {
    constexpr double kLargestSavingShare = 0.03;  // Of the time.
    const auto before = Clock::now();
    if (!options_->on_progress || !has_news_ || saving_time_ > kLargestSavingShare * (before - saved_at_ + next_round))
      return;
    options_->on_progress(results(false));
    has_news_ = false;
    saved_at_ = Clock::now();
    saving_time_ = saved_at_ - before;
  }

  Measurement results(bool is_final) const {
    Measurement measurement;
    for (const Trial& trial : trials_) {
      const std::size_t first = measurement.cases.size();
      if (is_final || trial.has_results()) trial.add_results(measurement);
      if (!is_final || settled_.contains(&trial)) continue;
      if (measurement.cases.size() == first && !trial.has_results()) trial.add_unmeasured(measurement);
      for (Case& entry : std::span(measurement.cases).subspan(first)) {
        if (entry.verdict != Verdict::inconclusive) continue;
        if (!entry.interval) entry.notes.clear();
        entry.notes.emplace_back("The --total-budget ended before it was clear. --resume adds runs.");
      }
    }
    return measurement;
  }

  const MeasureOptions* options_;
  std::set<std::string> reported_;
  std::vector<Trial> trials_;
  std::set<const Trial*> settled_;
  bool is_past_first_looks_ = false;
  Clock::time_point start_ = Clock::now();
  bool has_news_ = false;
  Clock::time_point saved_at_ = start_;
  Seconds saving_time_{};
};

}  // namespace

Measurement measure(const std::vector<Workload>& workloads, const MeasureOptions& options) {
  Measurement measurement = Scheduler(workloads, options).run();
  if (measurement.cases.empty() && !workloads.empty() && !workloads.front().filter.empty()) {
    throw Failure(fmt::format("no case matches --filter '{}'", workloads.front().filter));
  }
  return measurement;
}

}  // namespace whyslow
