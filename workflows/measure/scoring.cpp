#include "workflows/measure/scoring.h"

#include <fmt/core.h>

#include <cmath>

#include "profilers/launch/usage_names.h"
#include "support/failure.h"
#include "workflows/measure/instructions.h"
#include "workflows/measure/stats/summary.h"

namespace whyslow {
namespace {

void score_by_cpu_time(harness::ScoredRun& run) {
  const double processors_used = run.outcome.activity.total().cpu_ns / run.outcome.elapsed_ns;
  for (harness::Score& score : run.scores) {
    const auto time_ns = time_per_operation(score.value, score.unit);
    if (!score.by_cpu_time && (score.secondary || !time_ns)) continue;
    score.value = score.by_cpu_time ? *score.by_cpu_time : *time_ns * processors_used;
    if (score.by_cpu_time) score.without_waits = score.by_cpu_time = score.value;
    score.metric = kCpuMetric;
    score.unit = "ns/op";
    score.better = Better::lower;
  }
}

}  // namespace

harness::ScoredRun score_by(Metric metric, harness::Harness& harness, harness::Invocation invocation) {
  invocation.command.follow_activity = metric == Metric::time || metric == Metric::cpu;
  harness::ScoredRun run =
      metric == Metric::instructions ? score_by_instructions(harness, invocation) : harness.score(invocation);
  // What "cpu_time" is the cost of. Where a harness gives that time, it is of one operation.
  if (run.operations) run.usage["operations"] = run.usage.contains("cpu_time") ? 1 : *run.operations;
  if (run.outcome.usage.peak_memory_bytes > 0) run.usage.merge(launch::by_name(run.outcome.usage));
  if (invocation.command.follow_activity) run.usage[kProcessorWait] = run.outcome.activity.total().delay_ns;
  if (metric == Metric::cpu) score_by_cpu_time(run);
  run.outcome.activity.timeline = {};
  return run;
}

double processor_wait_of(const harness::ScoredRun& run) {
  const auto wait = run.usage.find(kProcessorWait);
  return wait != run.usage.end() ? wait->second : 0;
}

double estimate_without_waits(const harness::Score& score, const harness::ScoredRun& run) {
  const double own_share = 1 - processor_wait_of(run) / run.outcome.elapsed_ns;
  // A latency is of one item, which either met a wait or did not.
  if (score.secondary || !(own_share > 0)) return score.value;
  return score.unit == "ns/op"   ? score.value * own_share
         : score.unit == "ops/s" ? score.value / own_share
                                 : score.value;
}

void Spread::add_side(std::span<const double> scores) {
  const double centre = stats::mean(scores);
  if (centre == 0) return;
  for (const double score : scores) squares_ += std::pow(score / centre - 1, 2);
  freedom_ += static_cast<double>(scores.size()) - 1;
}

double Spread::value() const { return std::sqrt(squares_ / freedom_); }

bool Spread::is_known() const {
  constexpr double kLeastFreedom = 4;
  return freedom_ >= kLeastFreedom;
}

Scoring choose_scoring(const Spreads& spreads, bool knows_timed_part, bool together) {
  constexpr double kClearlySteadier = 2;     // Equal spreads differ by this much in 2% of cases with six runs a side.
  constexpr double kLeastAddedNoise = 0.02;  // Below the default threshold, nothing needs mending.
  if (!spreads.by_clock.is_known()) return knows_timed_part ? Scoring::without_waits : Scoring::clock;
  const double by_clock = spreads.by_clock.value();
  const double without_waits = spreads.without_waits.value();
  if (!knows_timed_part) return by_clock > kClearlySteadier * without_waits ? Scoring::without_waits : Scoring::clock;
  // Sides that run together have steady clocks, each the sum of both. In turn, work that is not fixed shows sooner, in
  // its CPU time.
  const bool work_varies =
      !together && spreads.by_cpu_time.is_known() && spreads.by_cpu_time.value() > by_clock + kLeastAddedNoise;
  const double tolerance = work_varies ? 1 : together ? 2 * kClearlySteadier : kClearlySteadier;
  return without_waits > tolerance * by_clock + kLeastAddedNoise ? Scoring::clock : Scoring::without_waits;
}

}  // namespace whyslow
