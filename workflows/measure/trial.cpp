#include "workflows/measure/trial.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/lists.h"
#include "support/progress.h"
#include "support/text.h"
#include "workflows/measure/remarks.h"
#include "workflows/stats/run_order.h"
#include "workflows/stats/verdict.h"

namespace whyslow {
namespace {

constexpr int kRunsWithoutRival = 3;  // Enough for a median beside the other side's failure.
constexpr int kFewestRunsAlone = 6;
constexpr int kMostRunsAlone = 30;  // Enough to meet a mode that one process in five falls into.

Seconds time_taken(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::steady_clock::now() - start;
}

}  // namespace

Trial::Trial(const Workload& workload, bool for_gate, std::set<std::string>& reported)
    : workload_(&workload), for_gate_(for_gate), reported_(&reported), tally_(workload) {}

void Trial::skip(std::size_t side, const std::string& why) {
  tally_.add(side, {.status = Status::skipped, .detail = why}, std::nullopt);
}

void Trial::report_failure(const Runner& runner, harness::ScoredRun& run) {
  const Contender& side = runner.side();
  const std::string& log = runner.failure_log();
  const std::string advice = side.advice ? side.advice(shell_line(runner.benchmark().command) + "\n" + log) : "";
  if (!advice.empty()) run.detail = fmt::format("{}. {}", trim(run.detail, "."), trim(advice));
  if (!reported_->insert(run.detail + log).second) return;
  // A name that is the head's command would mislead in a message about the base.
  const bool named_after_command =
      workload_->params.empty() && workload_->name == case_name({.command = workload_->benchmark.command}, {});
  const std::string place = named_after_command ? "" : " in " + case_title({workload_->name, workload_->params});
  progress::note(fmt::format("whyslow: the {} failed{}: {}", side.name, place, run.detail));
  for (const std::string_view line : split(log, "\n")) progress::note(line);
}

harness::ScoredRun Trial::run_side(std::size_t side, std::optional<int> order) {
  if (status_of(side) != Status::ok) return {};
  Runner& runner = *workload_->runners[side];
  harness::ScoredRun run = runner.score();
  if (run.status != Status::ok && run.status != Status::missing) report_failure(runner, run);
  tally_.add(side, run, order);
  return run;
}

void Trial::warm_up() {
  std::set<std::uint64_t> iterations;
  for (std::size_t side = 0; side < workload_->runners.size(); ++side) {
    harness::ScoredRun run;
    const Seconds taken = time_taken([&] { run = run_side(side, std::nullopt); });
    if (status_of(side) == Status::ok) warm_up_time_ += taken;
    if (run.iterations) iterations.insert(*run.iterations);
  }
  make_plan();
  if (iterations.empty()) return;
  // Equal work for all: as much as the fastest side chose, unless that would more than double the slowest side's run.
  const std::uint64_t shared = std::min(*iterations.rbegin(), 2 * *iterations.begin());
  for (const auto& runner : workload_->runners) {
    if (runner) runner->fix_iterations(shared);
  }
}

void Trial::run_round() {
  const std::size_t sides = workload_->runners.size();
  bool any_failed = false;
  spent_ += time_taken([&] {
    for (std::size_t turn = 0; turn < sides; ++turn) {
      const std::size_t side = stats::base_goes_first(first_round_ + rounds_) ? turn : sides - 1 - turn;
      if (status_of(side) != Status::ok) continue;
      run_side(side, scored_runs_++);
      any_failed = any_failed || status_of(side) != Status::ok;
    }
  });
  ++rounds_;
  if (rounds_ == 1 || any_failed || plan_.has_look_at(rounds_)) make_plan();
}

void Trial::make_plan() {
  comparable_ = std::ranges::count_if(tally_.comparisons(), [](const Comparison& comparison) {
    const Case& entry = comparison.entry;
    return entry.base && entry.base->status == Status::ok && entry.head->status == Status::ok;
  });
  // A case that drops out does not hand its part to the others, which may have been looked at already.
  const double each = workload_->error_rate / std::max<std::size_t>(comparable_, 1);
  if (error_rate_each_ > 0 && each >= error_rate_each_) return;
  error_rate_each_ = each;
  plan_ = stats::plan_looks(each);
}

Seconds Trial::round_time() const { return rounds_ > 0 ? spent_ / rounds_ : warm_up_time_; }

Trial::Limits Trial::limits() const {
  const Benchmark& benchmark = workload_->benchmark;
  const std::size_t sides = workload_->runners.size();
  bool any_runs = false;
  for (std::size_t side = 0; side < sides; ++side) any_runs = any_runs || status_of(side) == Status::ok;
  if (!any_runs) return {};
  if (benchmark.runs) return {*benchmark.runs, *benchmark.runs};
  if (plan_.looks.empty()) return {1, 1};  // Nothing has run yet.
  const Limits wanted = comparable_ > 0 ? Limits{plan_.looks.front().runs, plan_.looks.back().runs}
                        : sides == 1    ? Limits{kFewestRunsAlone, kMostRunsAlone}
                                        : Limits{1, kRunsWithoutRival};
  const double affordable = benchmark.budget / std::max(round_time(), Seconds(1e-6));
  int most = std::clamp<double>(affordable, wanted.fewest, wanted.most);
  most = std::max(most, rounds_);
  if (comparable_ > 0) most += most == rounds_ ? most % 2 : -(most % 2);  // Whole blocks.
  return {wanted.fewest, most};
}

Seconds Trial::least_time_left() const { return round_time() * std::max(0, limits().fewest - rounds_); }
Seconds Trial::most_time_left() const { return round_time() * std::max(0, limits().most - rounds_); }

double Trial::error_rate_now() const {
  return workload_->benchmark.runs ? error_rate_each_ : plan_.error_rate_at(rounds_);
}

std::vector<Comparison> Trial::judged() const {
  const Benchmark& benchmark = workload_->benchmark;
  std::vector<Comparison> all = tally_.comparisons();
  for (Comparison& comparison : all) {
    Case& entry = comparison.entry;
    if (!entry.base) {
      stats::summarize(*entry.head);
      continue;
    }
    stats::judge(entry, {benchmark.threshold, error_rate_now(), benchmark.runs.has_value()});
    refuse_unlike_scores(entry, tally_.side(0), tally_.side(comparison.head_side));
  }
  return all;
}

bool Trial::is_finished() const {
  const Limits limit = limits();
  if (rounds_ >= limit.most) return true;
  if (workload_->benchmark.runs || comparable_ == 0 || !plan_.has_look_at(rounds_)) {
    return false;
  }
  bool main_is_open = false;
  bool further_is_open = false;
  bool any_changed = false;
  for (const Comparison& comparison : judged()) {
    const Case& entry = comparison.entry;
    if (entry.direction_assumed) continue;
    if (stats::worth_more_runs(entry, workload_->benchmark.threshold, limit.most, for_gate_)) {
      (entry.secondary ? further_is_open : main_is_open) = true;
    } else {
      any_changed = any_changed || (for_gate_ ? entry.trips_gate : has_changed(entry));
    }
  }
  // Further metrics get more runs only while there is nothing else to report.
  return !main_is_open && (any_changed || !further_is_open);
}

void Trial::add_results(std::size_t workload_number, Measurement& measurement) const {
  const Benchmark& benchmark = workload_->benchmark;
  const SideRuns& base = tally_.side(0);
  std::set<std::size_t> described_heads;
  for (Comparison& comparison : judged()) {
    Case& entry = comparison.entry;
    const SideRuns& head = tally_.side(comparison.head_side);
    const bool is_first = described_heads.insert(comparison.head_side).second;
    if (entry.base) {
      note_resolution(entry, benchmark, round_time(), plan_.looks.empty() ? 0 : plan_.looks.back().runs);
      bound_by_timeout(entry, base, head);
      if (!entry.secondary) doubt_equal_work(entry, base, head, benchmark);
      if (is_first) note_short_process(entry, base, head);
      if (is_first) note_usage(entry, base, head, error_rate_each_);
      if (is_first) note_runs(entry, "base", base);
      if (is_first && base.status == Status::ok && head.status == Status::ok && base.scored_by != head.scored_by) {
        add_once(measurement.warnings,
                 fmt::format("{} cannot be compared: the base is scored by {}, and the head by {}. Give both the same "
                             "benchmark with --overlay, or say --harness time.",
                             workload_->name, base.scored_by, head.scored_by));
      }
    }
    if (is_first) note_runs(entry, "head", head);
    for (const std::string& difference : comparison.differences) {
      add_once(measurement.warnings, fmt::format("The sides' workloads differ: {}.", difference));
    }
    measurement.sources.push_back({entry.base ? workload_->runners[0] : nullptr,
                                   workload_->runners[comparison.head_side], comparison.head_side, workload_number,
                                   !entry.secondary, entry.base ? base.usual_ns() : 0, head.usual_ns()});
    measurement.cases.push_back(std::move(entry));
  }
}

}  // namespace whyslow
