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

void skip_sizes_past_a_timeout(WorkloadRuns& runs, std::span<const WorkloadRuns> earlier) {
  for (const WorkloadRuns& smaller : earlier) {
    for (std::size_t side = 0; side < runs.workload().runners.size(); ++side) {
      if (smaller.status_of(side) == Status::timeout && runs.status_of(side) == Status::ok &&
          is_larger(runs.workload(), smaller.workload())) {
        runs.skip(side, case_title({smaller.workload().name, smaller.workload().params}) + " timed out");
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

// Decides which workload runs next, and keeps the caller informed.
class Scheduler {
 public:
  Scheduler(const std::vector<Workload>& workloads, const MeasureOptions& options) : options_(&options) {
    workloads_.reserve(workloads.size());
    for (const Workload& workload : workloads) workloads_.emplace_back(workload, workloads_.size(), options, reported_);
  }

  Measurement run() {
    try {
      warm_up_for_estimate();
      // With a total budget, every case gets its first look before any gets a second.
      for (WorkloadRuns& runs : workloads_) advance(runs, options_->total_budget ? Goal::first_look : Goal::verdict);
      while (WorkloadRuns* runs = least_served()) advance(*runs, Goal::one_block);
    } catch (...) {
      if (options_->on_progress) options_->on_progress(results(false));
      throw;
    }
    return results(true);
  }

 private:
  enum class Goal { one_block, first_look, verdict };

  std::size_t number_of(const WorkloadRuns& runs) const { return &runs - workloads_.data(); }
  static std::string title_of(const WorkloadRuns& runs) {
    return case_title({runs.workload().name, runs.workload().params});
  }

  Seconds budget_left() const { return options_->total_budget.value_or(Seconds::max()) - (Clock::now() - start_); }

  void warm_up(WorkloadRuns& runs) {
    if (!runs.needs_warm_up()) return;
    if (!options_->quiet) progress::update(title_of(runs));
    skip_sizes_past_a_timeout(runs, std::span(workloads_).first(number_of(runs)));
    runs.warm_up();
  }

  // A long suite is estimated from its start, so that the first verdicts come soon.
  void warm_up_for_estimate() {
    constexpr Seconds kLongestWait{3};
    if (!options_->warm_up || workloads_.empty()) return;
    if (!options_->quiet) progress::stage("warming up");
    Seconds least{}, most{};
    std::size_t known = 0;
    for (; known < workloads_.size() && (known == 0 || Clock::now() - start_ < std::min(kLongestWait, budget_left()));
         ++known) {
      warm_up(workloads_[known]);
      least += workloads_[known].least_time_left();
      most += workloads_[known].most_time_left();
    }
    if (options_->quiet || most == Seconds{}) return;
    const double scale = static_cast<double>(workloads_.size()) / known;
    const std::string soonest = rough_time(std::min(least * scale, options_->total_budget.value_or(Seconds::max())));
    const std::string latest = rough_time(std::min(most * scale, options_->total_budget.value_or(Seconds::max())));
    progress::note(fmt::format("measuring will take about {}{}", soonest,
                               soonest == latest ? "" : " if the answer is clear, and at most " + latest));
  }

  bool can_afford(const WorkloadRuns& runs) const {
    return runs.round_time() * (2 - runs.rounds() % 2) < budget_left();
  }

  WorkloadRuns* least_served() {
    WorkloadRuns* least = nullptr;
    for (WorkloadRuns& runs : workloads_) {
      if (!settled_.contains(&runs) && can_afford(runs) && (least == nullptr || runs.spent() < least->spent()))
        least = &runs;
    }
    return least;
  }

  void advance(WorkloadRuns& runs, Goal goal) {
    if (!can_afford(runs)) return;
    if (!options_->quiet && goal != Goal::one_block && !runs.is_finished()) {
      const std::string place =
          workloads_.size() > 1 ? fmt::format(" ({} of {})", number_of(runs) + 1, workloads_.size()) : "";
      progress::stage(fmt::format("measuring {}{}", title_of(runs), place));
    } else if (!options_->quiet && goal == Goal::one_block && !std::exchange(is_past_first_looks_, true)) {
      progress::stage("measuring the undecided cases");
    }
    warm_up(runs);
    while (!runs.is_finished()) {
      if (!can_afford(runs) || (goal == Goal::first_look && runs.has_fewest_rounds())) return;
      tell_progress(runs);
      runs.run_round();
      has_news_ = true;
      if (goal == Goal::one_block && runs.rounds() % 2 == 0 && !runs.is_finished()) return;
    }
    settled_.insert(&runs);
    has_news_ = true;
    if (!options_->on_settled) return;
    Measurement part;
    runs.add_results(part);
    options_->on_settled(part.cases);
    if (settled_.size() < workloads_.size()) save_progress(runs.round_time());
  }

  void tell_progress(const WorkloadRuns& runs) {
    constexpr Seconds kSaveInterval{1};
    if (Clock::now() - saved_at_ + runs.round_time() > kSaveInterval) save_progress(runs.round_time());
    if (options_->quiet) return;
    const Seconds left = options_->total_budget ? budget_left() : runs.most_time_left();
    progress::update(
        fmt::format("{}run {} a side", is_past_first_looks_ ? title_of(runs) + ", " : "", runs.rounds() + 1), left);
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
    for (const WorkloadRuns& runs : workloads_) {
      const std::size_t first = measurement.cases.size();
      if (is_final || runs.has_results()) runs.add_results(measurement);
      if (!is_final || settled_.contains(&runs)) continue;
      if (measurement.cases.size() == first && !runs.has_results()) runs.add_unmeasured(measurement);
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
  std::vector<WorkloadRuns> workloads_;
  std::set<const WorkloadRuns*> settled_;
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
  measurement.workloads = workloads;
  return measurement;
}

}  // namespace whyslow
