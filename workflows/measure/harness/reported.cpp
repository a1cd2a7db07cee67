#include "workflows/measure/harness/reported.h"

#include "collectors/profile/pool.h"
#include "workflows/measure/stats/summary.h"

namespace whyslow::harness {

void add_report(const results::Report& report, bool one_case, ScoredRun& run) {
  run.scored_by = "the results that it prints";
  if (!report.runtime.empty()) run.workload["runtime"] = report.runtime;
  for (const results::Score& reported : report.scores) {
    run.scores.push_back({.of = one_case ? Selection{} : Selection{reported.name, reported.params},
                          .metric = reported.metric,
                          .unit = reported.unit,
                          .better = reported.better == results::Direction::higher ? Better::higher : Better::lower,
                          .value = stats::median(reported.values),
                          .secondary = reported.secondary,
                          .direction_assumed = reported.better == results::Direction::unknown,
                          .status = !reported.values.empty() ? Status::ok
                                    : reported.skipped       ? Status::skipped
                                                             : Status::incorrect,
                          .detail = reported.error,
                          .settings = reported.settings});
  }
}

std::optional<double> nanoseconds_per_operation(const Score& score) {
  return score.status == Status::ok ? time_per_operation(score.value, score.unit) : std::nullopt;
}

void take_waits_out_of_last_loop(Score& score, double operations, const launch::Outcome& outcome) {
  const double end = outcome.activity.timeline.back().time;
  const double timed_ns = std::clamp(score.value * operations, 1.0, outcome.elapsed_ns);
  const launch::Activity::Amounts used = outcome.activity.between(end - timed_ns, end);
  score.without_waits = used.delay_ns < timed_ns ? score.value * (1 - used.delay_ns / timed_ns) : score.value;
  score.by_cpu_time = score.value * used.cpu_ns / timed_ns;
}

// Most batches that are shorter than a time slice meet no wait, and so neither does their median.
void take_waits_out_of_median(Score& score, double batch_share, const launch::Outcome& outcome) {
  constexpr double kTimeSliceNs = 3e6;  // The scheduler's default on most machines.
  const double own_ns = outcome.elapsed_ns - outcome.activity.total().delay_ns;
  score.without_waits = score.value * (own_ns * batch_share < kTimeSliceNs ? 1 : own_ns / outcome.elapsed_ns);
}

void keep_phases(Captures& captures, const std::function<bool(std::string_view)>& wanted) {
  for (auto& entry : captures) {
    Capture& capture = entry.second;
    if (capture.quality.backend == "gperftools") continue;  // Its samples have no times, and its notes say so.
    const Profile& whole = capture.profile;
    Profile part(whole.types(), whole.default_type());
    const auto merged = part.merge(
        whole, {.keep = [&](const Sample& sample) { return wanted(whole.label(sample.labels, label::phase)); }});
    capture.timeline = moved_timeline(capture, merged);
    capture.profile = std::move(part);
  }
}

void add_note(Captures& captures, const std::string& note) {
  for (auto& [kind, capture] : captures) capture.quality.notes.push_back(note);
}

}  // namespace whyslow::harness
