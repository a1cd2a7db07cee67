#include "workflows/measure/workload_runs.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "support/interrupt.h"
#include "support/lists.h"
#include "support/progress.h"
#include "support/text.h"
#include "workflows/measure/journal.h"
#include "workflows/measure/stats/run_order.h"
#include "workflows/measure/stats/verdict.h"
#include "workflows/measure/together.h"
#include "workflows/measure/verdict_notes.h"

namespace whyslow {
namespace {

constexpr int kRunsWithoutRival = 3;  // Enough for a median beside the other side's failure.
constexpr int kFewestRunsAlone = 6;
constexpr int kMostRunsAlone = 30;  // Enough to meet a mode that one process in five falls into.

// The first rounds together show whether that changes the scores. They end before the first look.
constexpr int kProbationRounds = 4;

bool is_failure(const harness::ScoredRun& run) { return run.status != Status::ok && run.status != Status::missing; }

std::optional<std::size_t> only_output_of(const SideRuns& runs) {
  return runs.outputs.size() == 1 ? std::optional(*runs.outputs.begin()) : std::nullopt;
}

std::vector<double> peak_memory_of(const SideRuns& runs) {
  return runs.usage.contains("peak_memory") ? runs.usage.at("peak_memory") : std::vector<double>();
}

// Some programs cannot run under a tracer, such as sudo and those with a leak checker, and some are much slower.
harness::ScoredRun score_with_footprint(Runner& runner, launch::Footprint& footprint) {
  constexpr int kStopsThatCostTime = 1000;
  harness::ScoredRun run = runner.score({.footprint = &footprint});
  if (!is_failure(run) || (run.status == Status::timeout && footprint.stops < kStopsThatCostTime)) return run;
  footprint.is_complete = false;
  return runner.score();
}

}  // namespace

WorkloadRuns::WorkloadRuns(const Workload& workload, std::size_t number, const MeasureOptions& options,
                           std::set<std::string>& reported)
    : workload_(&workload), number_(number), options_(&options), reported_(&reported), comparisons_(workload) {
  const auto is_used_to_it = [](const auto& runner) { return runner && runner->habits.runs_well_together; };
  together_ = !options.warm_up && workload.runners.size() > 1 && std::ranges::all_of(workload.runners, is_used_to_it);
  comparisons_.set_together(together_);
  if (options.journal == nullptr) return;
  for (const Round& round : options.journal->take_rounds(number)) {
    if (std::ranges::any_of(round.runs, [&](const Round::Run& run) { return run.side >= workload.runners.size(); }))
      throw Failure("--resume: the earlier run's samples are damaged. Run without --resume.");
    take(round);
  }
  earlier_rounds_ = rounds_;
}

void WorkloadRuns::skip(std::size_t side, const std::string& why) {
  comparisons_.add(side, {.status = Status::skipped, .detail = why}, std::nullopt);
}

void WorkloadRuns::report_failure(const Runner& runner, harness::ScoredRun& run) {
  const SideToRun& side = runner.side();
  const std::string& log = runner.failure_log();
  const std::string command = shell_line(runner.benchmark().command);
  std::string advice = side.advice ? side.advice(command + "\n" + log) : "";
  if (std::string name; advice.empty() && RE2::PartialMatch(command, R"([^$]\{([A-Za-z_]\w*)\})", &name))
    advice = fmt::format("No parameter is named {0}, so {{{0}}} was passed as it is.", name);
  if (!advice.empty()) run.detail = fmt::format("{}. {}", trim(run.detail, "."), trim(advice));
  if (!options_->report_failures || !reported_->insert(run.detail + log).second) return;
  // A name that is the head's command would mislead in a message about the base.
  const bool named_after_command =
      workload_->params.empty() && workload_->name == case_name({.command = workload_->benchmark.command}, {});
  const std::string place = named_after_command ? "" : " in " + case_title({workload_->name, workload_->params});
  progress::note(fmt::format("whyslow: the {} failed{}: {}", side.name, place, run.detail));
  for (const std::string_view line : split(log, "\n")) progress::note(line);
}

std::vector<std::size_t> WorkloadRuns::running_sides(bool forwards) const {
  std::vector<std::size_t> sides;
  for (std::size_t side = 0; side < workload_->runners.size(); ++side) {
    if (status_of(side) == Status::ok) sides.push_back(side);
  }
  if (!forwards) std::ranges::reverse(sides);
  return sides;
}

void WorkloadRuns::warm_up() {
  const auto start = std::chrono::steady_clock::now();
  const bool is_studied = !warm_up_ && workload_->runners.size() > 1;
  std::deque<launch::Footprint> footprints(workload_->runners.size());
  Round round{.is_warm_up = true};
  Seconds of_failures{};
  for (const std::size_t side : running_sides(true)) {
    Runner& runner = *workload_->runners[side];
    round.runs.push_back({side, is_studied ? score_with_footprint(runner, footprints[side]) : runner.score()});
    harness::ScoredRun& run = round.runs.back().scored;
    if (!is_failure(run)) continue;
    report_failure(runner, run);
    of_failures += std::chrono::duration<double, std::nano>(run.outcome.elapsed_ns);
  }
  warm_up_time_ = std::chrono::steady_clock::now() - start - of_failures;
  is_warm_ = true;
  if (is_studied) study(round, footprints);
  record(round);
}

void WorkloadRuns::study(Round& warm_up, const std::deque<launch::Footprint>& footprints) const {
  const Benchmark& benchmark = workload_->benchmark;
  warm_up.is_same_work = options_->is_same_work && !benchmark.runs && warm_up.runs.size() == footprints.size();
  for (const auto& [side, run] : warm_up.runs) {
    warm_up.is_same_work = warm_up.is_same_work && run.status == Status::ok &&
                           (side == 0 || options_->is_same_work(footprints[0], footprints[side], side));
    warm_up.uses_outside_server = warm_up.uses_outside_server || footprints[side].uses_outside_server();
  }
  warm_up.may_run_together = benchmark.runs.value_or(kProbationRounds) >= kProbationRounds &&
                             may_run_together(*workload_, warm_up, footprints);
}

void WorkloadRuns::run_round() {
  const auto start = std::chrono::steady_clock::now();
  const std::vector<std::size_t> sides = running_sides(stats::base_goes_first(options_->first_round + rounds_));
  Round round = together_ ? run_together(*workload_, sides) : Round{};
  if (!together_) {
    for (const std::size_t side : sides) round.runs.push_back({side, workload_->runners[side]->score()});
  }
  throw_if_interrupted();  // Ctrl-C reaches the benchmark too, and is no failure of it.
  for (auto& [side, run] : round.runs) {
    if (is_failure(run) && !is_on_probation()) report_failure(*workload_->runners[side], run);
  }
  spent_ += std::chrono::steady_clock::now() - start;
  ++timed_rounds_;
  record(round);
}

void WorkloadRuns::record(const Round& round) {
  throw_if_interrupted();
  if (options_->journal != nullptr) options_->journal->add(number_, round);
  take(round);
}

void WorkloadRuns::take(const Round& round) { round.is_warm_up ? take_warm_up(round) : take_scored(round); }

void WorkloadRuns::take_warm_up(const Round& round) {
  std::set<std::uint64_t> iterations;
  for (const auto& [side, run] : round.runs) {
    comparisons_.add(side, run, std::nullopt);
    if (run.iterations) iterations.insert(*run.iterations);
  }
  make_plan();
  if (warm_up_) return;
  warm_up_ = round;
  together_ = round.may_run_together;
  comparisons_.set_together(together_);
  for (const auto& runner : workload_->runners) {
    if (!runner) continue;
    runner->habits = {.uses_outside_server = round.uses_outside_server};
    // Equal work for all: as much as the fastest side chose, unless that would more than double the slowest side's run.
    if (!iterations.empty()) runner->fix_iterations(std::min(*iterations.rbegin(), 2 * *iterations.begin()));
  }
}

bool WorkloadRuns::is_on_probation() const { return together_ && warm_up_ && rounds_ < kProbationRounds; }

void WorkloadRuns::take_scored(const Round& round) {
  const bool any_failed =
      std::ranges::any_of(round.runs, [](const Round::Run& run) { return run.scored.status != Status::ok; });
  // One round may be disturbed by chance. Otherwise the workload starts again, in turn.
  if (is_on_probation() && (any_failed || (!agrees_with_warm_up(round, *warm_up_) && ++disagreements_ > 1))) {
    together_ = false;
    rounds_ = earlier_rounds_ = scored_runs_ = 0;
    comparisons_ = Comparisons(*workload_);
    return take_warm_up(*warm_up_);
  }
  for (const auto& [side, run] : round.runs) comparisons_.add(side, run, scored_runs_++);
  ++rounds_;
  if (together_ && rounds_ == kProbationRounds) {
    for (const auto& runner : workload_->runners) runner->habits.runs_well_together = true;
  }
  if (rounds_ == 1 || any_failed || plan_.has_look_at(rounds_)) make_plan();
}

void WorkloadRuns::make_plan() {
  comparable_ = std::ranges::count_if(comparisons_.comparisons(), [](const Comparison& comparison) {
    const Case& entry = comparison.entry;
    return entry.base && entry.base->status == Status::ok && entry.head->status == Status::ok;
  });
  // A case that drops out does not hand its part to the others, which may have been looked at already.
  const double each = workload_->error_rate / std::max<std::size_t>(comparable_, 1);
  if (error_rate_each_ > 0 && each >= error_rate_each_) return;
  error_rate_each_ = each;
  plan_ = stats::plan_looks(each, options_->journal != nullptr ? options_->journal->resumptions() : 0);
}

Seconds WorkloadRuns::round_time() const { return timed_rounds_ > 0 ? spent_ / timed_rounds_ : warm_up_time_; }

WorkloadRuns::Limits WorkloadRuns::limits() const {
  const Benchmark& benchmark = workload_->benchmark;
  const std::size_t sides = workload_->runners.size();
  if (running_sides(true).empty() || (warm_up_ && warm_up_->is_same_work)) return {};
  if (benchmark.runs) return {*benchmark.runs, *benchmark.runs};
  if (plan_.looks.empty()) return {1, 1};  // Nothing has run yet.
  const Limits wanted = comparable_ > 0 ? Limits{plan_.looks.front().runs, plan_.looks.back().runs}
                        : sides == 1    ? Limits{kFewestRunsAlone, kMostRunsAlone}
                                        : Limits{1, kRunsWithoutRival};
  // A total budget stands in for the default of one case.
  const Seconds budget =
      benchmark.budget == Benchmark().budget ? options_->total_budget.value_or(benchmark.budget) : benchmark.budget;
  const double affordable = earlier_rounds_ + budget / std::max(round_time(), Seconds(1e-6));
  int most = std::clamp<double>(affordable, wanted.fewest, wanted.most);
  most = std::max(most, rounds_);
  if (comparable_ > 0) most += most == rounds_ ? most % 2 : -(most % 2);  // Whole blocks.
  return {wanted.fewest, most};
}

Seconds WorkloadRuns::least_time_left() const { return round_time() * std::max(0, limits().fewest - rounds_); }
Seconds WorkloadRuns::most_time_left() const { return round_time() * std::max(0, limits().most - rounds_); }

double WorkloadRuns::error_rate_now() const {
  return workload_->benchmark.runs ? error_rate_each_ : plan_.error_rate_at(rounds_);
}

std::vector<Comparison> WorkloadRuns::judged() const {
  const Benchmark& benchmark = workload_->benchmark;
  std::vector<Comparison> all = comparisons_.comparisons();
  for (Comparison& comparison : all) {
    Case& entry = comparison.entry;
    if (!entry.base) {
      stats::summarize(*entry.head);
      continue;
    }
    stats::judge(entry, {benchmark.threshold, error_rate_now(), benchmark.runs.has_value()});
    // A fixed number of runs has one look, which is still to come.
    if (benchmark.runs && rounds_ < *benchmark.runs && !has_failed(entry)) stats::withdraw_verdict(entry);
    refuse_unlike_scores(entry, comparisons_.side(0), comparisons_.side(comparison.head_side));
    refuse_unequal_counts(entry, comparisons_.side(0), comparisons_.side(comparison.head_side), benchmark.threshold);
  }
  return all;
}

bool WorkloadRuns::is_finished() const {
  const Limits limit = limits();
  if (rounds_ >= limit.most) return true;
  return !workload_->benchmark.runs && comparable_ > 0 && !has_open_verdict(limit.most);
}

bool WorkloadRuns::has_open_verdict(int most_rounds) const {
  // A resumed workload has been looked at where it stopped. If that left it undecided, it goes on even without much
  // hope.
  const bool was_just_resumed = rounds_ == earlier_rounds_ && rounds_ >= plan_.looks.front().runs;
  if (!was_just_resumed && !plan_.has_look_at(rounds_)) return true;
  const bool for_gate = options_->for_gate;
  bool main_is_open = false;
  bool further_is_open = false;
  bool any_changed = false;
  for (const Comparison& comparison : judged()) {
    const Case& entry = comparison.entry;
    if (entry.direction_assumed) continue;
    if (stats::worth_more_runs(entry, workload_->benchmark.threshold, most_rounds, for_gate) ||
        (was_just_resumed && entry.improvement && entry.verdict == Verdict::inconclusive)) {
      (entry.secondary ? further_is_open : main_is_open) = true;
    } else {
      any_changed = any_changed || (for_gate ? entry.trips_gate : has_changed(entry));
    }
  }
  // Further metrics get more runs only while there is nothing else to report.
  return main_is_open || (further_is_open && !any_changed);
}

void WorkloadRuns::add_remarks(Comparison& comparison, bool is_first, std::vector<std::string>& warnings) const {
  const Benchmark& benchmark = workload_->benchmark;
  Case& entry = comparison.entry;
  const SideRuns& base = comparisons_.side(0);
  const SideRuns& head = comparisons_.side(comparison.head_side);
  if (warm_up_ && warm_up_->is_same_work) return note_same_work(entry);
  if (entry.base) {
    if (!benchmark.runs && !entry.secondary) stats::correct_for_stopping(entry, plan_, benchmark.threshold);
    note_resolution(entry, benchmark, round_time(), plan_.looks.empty() ? 0 : plan_.looks.back().runs);
    doubt_rare_slowdown(entry, benchmark.threshold);
    bound_by_timeout(entry, base, head);
    if (!entry.secondary) doubt_equal_work(entry, base, head, benchmark);
    if (is_first) note_short_process(entry, base, head);
    if (is_first) note_usage(entry, base, head, error_rate_each_);
    if (is_first) note_runs(entry, "base", base);
    if (is_first && base.status == Status::ok && head.status == Status::ok && base.scored_by != head.scored_by) {
      add_once(warnings,
               fmt::format("{} cannot be compared: the base is scored by {}, and the head by {}. Give both the same "
                           "benchmark with --overlay, or say --harness time.",
                           workload_->name, base.scored_by, head.scored_by));
    }
  }
  if (is_first) note_runs(entry, "head", head);
  for (const std::string& difference : comparison.differences)
    add_once(warnings, fmt::format("The sides' workloads differ: {}.", difference));
}

void WorkloadRuns::add_unmeasured(Measurement& measurement) const {
  const auto side = [&](std::size_t number) {
    return SideScores{.status = status_of(number), .commit = workload_->commits[number]};
  };
  for (std::size_t head = 1; head < workload_->runners.size(); ++head) {
    measurement.cases.push_back({.name = workload_->name,
                                 .params = workload_->params,
                                 .base = side(0),
                                 .head = side(head),
                                 .verdict = Verdict::inconclusive,
                                 .scoring = Scoring::not_measured});
    measurement.sources.push_back({workload_->runners[0], workload_->runners[head], head, number_});
  }
}

void WorkloadRuns::add_results(Measurement& measurement) const {
  std::set<std::size_t> described_heads;
  for (Comparison& comparison : judged()) {
    Case& entry = comparison.entry;
    add_remarks(comparison, described_heads.insert(comparison.head_side).second, measurement.warnings);
    if (entry.secondary && entry.scoring == Scoring::not_measured) continue;
    const SideRuns none;
    const SideRuns& base = entry.base ? comparisons_.side(0) : none;
    const SideRuns& head = comparisons_.side(comparison.head_side);
    measurement.sources.push_back({entry.base ? workload_->runners[0] : nullptr,
                                   workload_->runners[comparison.head_side], comparison.head_side, number_,
                                   !entry.secondary, base.usual_ns(), head.usual_ns(), only_output_of(base),
                                   only_output_of(head), peak_memory_of(base), peak_memory_of(head)});
    measurement.cases.push_back(std::move(entry));
  }
}

}  // namespace whyslow
