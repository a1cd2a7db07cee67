#include "workflows/diagnose/explain/modes.h"

#include <algorithm>
#include <numeric>

#include "workflows/measure/stats/summary.h"

namespace whyslow::explain {

double gap_between(const std::vector<Mode>& modes) {
  return std::abs(std::log(modes.back().median / modes.front().median));
}

BothSides<std::vector<size_t>> runs_by_mode(const Observed& observed, const std::vector<Mode>& measured) {
  std::vector<double> logs = run_times(observed);
  std::vector<size_t> runs(logs.size());
  std::iota(runs.begin(), runs.end(), 0);
  if (runs.size() < 2 || std::ranges::min(logs) <= 0) return {runs, {}};
  for (double& time : logs) time = std::log(time);
  std::ranges::sort(runs, {}, [&](size_t run) { return logs[run]; });
  std::ranges::sort(logs);

  // Profiling slows both modes, so the split is found anew: the one with the most variance between its two groups.
  constexpr double kLeastPartOfGap = 0.6;  // Noise within one mode splits it by less than this of the measured gap.
  size_t best_split = 0;
  double best_variance = 0;
  const double measured_gap = gap_between(measured);
  for (size_t split = 1; split < logs.size(); ++split) {
    const double gap = stats::mean(std::span(logs).subspan(split)) - stats::mean(std::span(logs).first(split));
    const double variance = static_cast<double>(split * (logs.size() - split)) * gap * gap;
    if (gap >= kLeastPartOfGap * measured_gap && variance > best_variance) {
      best_variance = variance;
      best_split = split;
    }
  }
  if (best_split == 0) return {runs, {}};
  return {std::vector(runs.begin(), runs.begin() + best_split), std::vector(runs.begin() + best_split, runs.end())};
}

}  // namespace whyslow::explain
