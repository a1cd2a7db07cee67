#include "workflows/measure/stats/summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace whyslow::stats {
namespace {

// Otsu's rule: the number of values in the lower of two groups that leaves the least variance within them. The
// extremes are pulled in first, so that an outlier cannot claim a group.
std::size_t best_split(std::vector<double> sorted, std::size_t smallest_group) {
  const std::size_t count = sorted.size();
  const double lowest = sorted[smallest_group - 1];
  const double highest = sorted[count - smallest_group];
  for (double& value : sorted) value = std::clamp(value, lowest, highest) - lowest;
  std::partial_sum(sorted.begin(), sorted.end(), sorted.begin());
  std::size_t best = smallest_group;
  double best_variance = 0;
  for (std::size_t below = smallest_group; below + smallest_group <= count; ++below) {
    const double distance = (sorted.back() - sorted[below - 1]) / (count - below) - sorted[below - 1] / below;
    const double variance = distance * distance * below * (count - below);
    if (variance > best_variance) best = below, best_variance = variance;
  }
  return best;
}

double width_of_group(std::span<const double> group, double farthest) {
  const double centre = median(group);
  double sum = 0;
  for (const double value : group) sum += std::min(std::abs(value - centre), farthest);
  return sum / (group.size() - 1);
}

}  // namespace

double mean(std::span<const double> values) {
  return values.empty() ? 0 : std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double median(std::span<const double> values) {
  if (values.empty()) return 0;
  std::vector<double> copy(values.begin(), values.end());
  const auto middle = copy.begin() + copy.size() / 2;
  std::nth_element(copy.begin(), middle, copy.end());
  return copy.size() % 2 == 1 ? *middle : std::midpoint(*std::max_element(copy.begin(), middle), *middle);
}

double robust_deviation(std::span<const double> values) {
  constexpr double kNormalConsistency = 1.4826;
  const double centre = median(values);
  std::vector<double> distances(values.size());
  std::ranges::transform(values, distances.begin(), [&](double value) { return std::abs(value - centre); });
  return kNormalConsistency * median(distances);
}

std::optional<double> mode_boundary(std::span<const double> values) {
  constexpr std::size_t kSmallestMode = 3;
  if (values.size() < 2 * kSmallestMode) return std::nullopt;
  // Closer clusters are usually a passing neighbour, or the steps of a coarse clock.
  const double smallest_gap = values.size() < 20 ? 0.1 : 0.03;
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  // Noise grows with the score, so on a plain scale a mode at three times the other would seem too wide.
  const bool logarithmic = sorted.front() > 0;
  std::vector<double> scaled = sorted;
  if (logarithmic) std::ranges::transform(sorted, scaled.begin(), [](double value) { return std::log(value); });
  const std::size_t below = best_split(scaled, std::max(kSmallestMode, (sorted.size() + 9) / 10));
  const std::span<const double> low = std::span(scaled).first(below);
  const std::span<const double> high = std::span(scaled).subspan(below);
  const double gap = median(high) - median(low);
  // One bell curve cut in two gives a ratio near 1.4. Few values reach a high one by luck, so they need more.
  const double needed_ratio = 3 + 24.0 / sorted.size();
  if (low.back() == high.front() ||
      gap < (logarithmic ? std::log1p(smallest_gap) : smallest_gap * std::abs(median(low))) ||
      gap <= needed_ratio * (width_of_group(low, gap) + width_of_group(high, gap))) {
    return std::nullopt;
  }
  return std::midpoint(sorted[below - 1], sorted[below]);
}

}  // namespace whyslow::stats
