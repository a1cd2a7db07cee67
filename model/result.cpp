#include "model/result.h"

#include <fmt/core.h>

namespace whyslow {

std::string case_title(const Case& entry) {
  std::string title = entry.name;
  for (const auto& [name, value] : entry.params) title += fmt::format(" {}={}", name, value);
  if (entry.metric != "time") title += fmt::format(" [{}]", entry.metric);
  if (entry.phase) title += fmt::format(" [{}]", *entry.phase);
  return title;
}

bool has_failed(const Case& entry) {
  const auto failed = [](const std::optional<SideScores>& side) {
    return side &&
           (side->status == Status::timeout || side->status == Status::crashed || side->status == Status::incorrect);
  };
  return failed(entry.base) || failed(entry.head);
}

bool has_changed(const Case& entry) {
  return entry.verdict == Verdict::regressed || entry.verdict == Verdict::improved;
}

bool has_score(const SideScores& side) { return !side.samples.empty() || side.median != 0; }

Case case_without_scores(const Case& entry) {
  return {.name = entry.name,
          .params = entry.params,
          .metric = entry.metric,
          .phase = entry.phase,
          .unit = entry.unit,
          .better = entry.better,
          .direction_assumed = entry.direction_assumed,
          .secondary = entry.secondary,
          .workload = entry.workload,
          .machine = entry.machine};
}

std::optional<double> time_per_operation(double score, std::string_view unit) {
  if (score <= 0 || (unit != "ns/op" && unit != "ops/s")) return std::nullopt;
  return unit == "ns/op" ? score : 1e9 / score;
}

}  // namespace whyslow
