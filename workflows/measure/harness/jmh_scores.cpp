#include "workflows/measure/harness/jmh_scores.h"

#include <algorithm>

#include "support/text.h"
#include "workflows/measure/harness/java.h"
#include "workflows/measure/harness/reported.h"

namespace whyslow::harness {
namespace {

results::Report jmh_report_in(const std::string& text) {
  return results::parse(text, "JMH's result").value_or(results::Report());
}

// Each further score takes a part of the run's error budget, and the extremes of a sample are mostly chance.
bool is_minor_percentile(std::string_view label) {
  return (label.starts_with("p0.") || label == "p1.00") && label != "p0.50" && label != "p0.95" && label != "p0.99";
}

}  // namespace

JmhFork read_jmh_fork(const fs::path& json, const fs::path& console, const std::map<std::string, std::string>& params) {
  JmhFork fork{jmh_report_in(try_read_file(json).value_or(""))};
  std::vector<results::Score>& scores = fork.report.scores;
  const auto is_other = [&](const results::Score& score) { return score.params != params; };
  const auto main = std::ranges::find_if_not(scores, is_other);
  if (main != scores.end()) {
    fork.number = std::count_if(scores.begin(), main, [](const results::Score& score) { return !score.secondary; });
    fork.workers = parse_number<double>(main->settings["threads"]).value_or(1);
  }
  const bool ran_others = std::erase_if(scores, is_other) > 0;
  // After an exception, such as that of a check in a tear-down, JMH still scores the iterations before it.
  const std::string log = try_read_file(console).value_or("");
  if (!scores.empty() && !contains(log, "<failure>")) return fork;
  for (const results::Score& score : jmh_report_in(log).scores) {
    if (!score.error.empty() && (!ran_others || !is_other(score))) fork.failure = "failed in JMH: " + score.error;
  }
  if (!fork.failure.empty()) scores.clear();
  if (scores.empty() && fork.failure.empty()) fork.failure = "JMH gave no score";
  return fork;
}

void add_jmh_scores(JmhFork fork, bool keep_gc_scores, ScoredRun& run) {
  if (fork.report.scores.empty()) {
    run.status = Status::crashed;
    run.detail = fork.failure;
    return;
  }
  std::erase_if(fork.report.scores, [&](const results::Score& score) {
    if (!score.secondary || score.values.empty()) return false;
    const std::string_view label = std::string_view(score.metric).substr(score.metric.rfind(':') + 1);
    if (label == "gc.count") run.usage.insert({{kCollectionsUsage, score.values.front()}, {kPauseUsage, 0}});
    if (label == "gc.time") run.usage[kPauseUsage] = score.values.front() * (score.unit == "ms" ? 1e6 : 1);
    if (label == "gc.alloc.rate.norm") run.usage[kAllocationUsage] = score.values.front();
    return (label.starts_with("gc.") && !keep_gc_scores) || is_minor_percentile(label);
  });
  add_report(fork.report, true, run);
  hide_inherited_jvm_arguments(run);
  run.scored_by = "JMH";
}

}  // namespace whyslow::harness
