#include <algorithm>

#include "workflows/measure/harness/marks.h"
#include "workflows/measure/stats/summary.h"

namespace whyslow::harness {
namespace {

void add_latencies(std::vector<std::pair<double, double>> latencies, double measured_ns, ScoredRun& run) {
  constexpr std::pair<const char*, double> kPercentiles[] = {
      {"latency_p50", 50}, {"latency_p95", 95}, {"latency_p99", 99}, {"latency_max", 100}};
  std::ranges::sort(latencies);
  double items = 0;
  for (auto& [latency, count] : latencies) count = items += count;
  run.scores.push_back({.metric = "throughput",
                        .unit = "ops/s",
                        .better = Better::higher,
                        .value = items * 1e9 / measured_ns,
                        .secondary = true});
  for (const auto& [metric, percent] : kPercentiles) {
    const auto reached = std::ranges::lower_bound(latencies, std::min(items, items * percent / 100), {},
                                                  [](const auto& entry) { return entry.second; });
    run.scores.push_back({.metric = metric, .value = reached->first, .secondary = true});
  }
}

// A queue that keeps up returns to the same level; one that does not is higher in each third than in the one before.
void add_backlog(std::span<const double> backlog, ScoredRun& run) {
  constexpr double kLeastGrowth = 10;
  const std::size_t third = backlog.size() / 3;
  if (third == 0) return;
  const double first = stats::median(backlog.first(third));
  const double middle = stats::median(backlog.subspan(third, third));
  const double last = stats::median(backlog.last(third));
  const bool grew = first < middle && middle < last && last > 1.5 * first + kLeastGrowth;
  run.usage["backlog_grew"] = grew ? 1 : 0;
  if (grew) run.notes.emplace_back("the backlog grew, so latencies depend on the length of the run");
}

void add_metric(const Marks::Metric& metric, ScoredRun& run) {
  constexpr std::pair<std::string_view, double> kTimeUnits[] = {
      {"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  Score score{.metric = metric.name,
              .unit = metric.unit,
              .better = metric.better,
              .value = stats::median(metric.values),
              .secondary = metric.name != "time"};
  for (const auto& [unit, nanoseconds] : kTimeUnits) {
    if (metric.unit != unit && metric.unit != std::string(unit) + "/op") continue;
    score.unit = "ns/op";
    score.value *= nanoseconds;
  }
  if (!score.secondary) run.scored_by = "the time that it reports";
  const auto built_in = std::ranges::find_if(
      run.scores, [&](const Score& other) { return other.metric == score.metric && !other.phase; });
  (built_in != run.scores.end() ? *built_in : run.scores.emplace_back()) = score;
}

// The time of the measured part, or of one phase, for each operation.
Score time_score(const Marks& marks, const std::optional<std::string>& phase, double clock_ns, const ScoredRun& run) {
  const launch::Activity& activity = run.outcome.activity;
  Score score{.phase = phase, .value = clock_ns / *run.operations, .secondary = phase.has_value()};
  if (activity.timeline.empty()) return score;
  launch::Activity::Amounts used = marks.has_measured_part() ? launch::Activity::Amounts{} : activity.total();
  for (const Marks::Span& span : marks.spans) {
    if (phase && span.phase != *phase) continue;
    const bool is_told = activity.threads == 1 && marks.waited.contains(span.from) && marks.waited.contains(span.to);
    const launch::Activity::Amounts part =
        activity.between(span.from, span.to,
                         is_told ? std::optional(marks.waited.at(span.to) - marks.waited.at(span.from)) : std::nullopt);
    used.cpu_ns += part.cpu_ns;
    used.delay_ns += part.delay_ns;
  }
  // A part that is shorter than the error of the delay keeps the clock's time.
  score.without_waits = used.delay_ns < clock_ns ? (clock_ns - used.delay_ns) / *run.operations : score.value;
  score.by_cpu_time = used.cpu_ns / *run.operations;
  return score;
}

}  // namespace

void score_marks(Marks marks, ScoredRun& run) {
  constexpr double kShortestRegionNs = 200'000;
  if (!marks.invalid.empty()) {
    run.status = Status::incorrect;
    run.detail = "was not a valid run: " + marks.invalid;
    return;
  }
  const double measured_ns = marks.has_measured_part() ? std::max(marks.measured_ns, 1.0) : run.outcome.elapsed_ns;
  run.operations = marks.operations > 0 ? marks.operations : 1;
  run.scored_by = marks.has_measured_part() ? "the region that it marks" : kScoredByProcessTime;
  run.scores.push_back(time_score(marks, std::nullopt, measured_ns, run));
  for (const auto& [phase, nanoseconds] : marks.phase_ns)
    run.scores.push_back(time_score(marks, phase, nanoseconds, run));
  if (!marks.latencies.empty()) add_latencies(std::move(marks.latencies), measured_ns, run);
  for (const Marks::Metric& metric : marks.metrics) add_metric(metric, run);
  add_backlog(marks.backlog, run);
  if (marks.regions > 0 && measured_ns / marks.regions < kShortestRegionNs) {
    run.notes.emplace_back("its regions are so short that writing the marks is part of the score; mark the whole loop");
  }
}

}  // namespace whyslow::harness
