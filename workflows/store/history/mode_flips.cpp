#include "workflows/store/history/mode_flips.h"

#include <algorithm>
#include <cmath>

#include "workflows/measure/stats/summary.h"

namespace whyslow::history {
namespace {

constexpr double kLeastDeviation = 1e-4;
// Between two draws of a standard normal variable.
constexpr double kMedianDifference = 0.954;
constexpr double kMeanDifference = 1.128;

std::vector<double> differences_of(std::span<const double> values) {
  std::vector<double> sizes;
  for (std::size_t at = 1; at < values.size(); ++at) sizes.push_back(std::abs(values[at] - values[at - 1]));
  return sizes;
}

// In logarithms.
struct ModeShape {
  double gap = 0;
  double noise = 0;  // The standard deviation within a mode.
};

// Successive scores differ either by the noise or by the gap between the modes, so steps do not disturb this estimate.
std::optional<ModeShape> shape_of(std::span<const double> values) {
  constexpr std::size_t kFewestFlips = 4;  // There and back, twice.
  constexpr double kLeastGap = 6;          // In deviations. Closer modes overlap, and are ordinary noise.
  std::vector<double> sizes = differences_of(values);
  if (sizes.size() < 2 * kFewestFlips) return std::nullopt;
  std::ranges::sort(sizes);
  // The median of the large ones is the gap, and the large ones are those past half of it.
  std::size_t first_large = sizes.size() - kFewestFlips;
  double gap = 0;
  for (std::size_t previous = sizes.size(); first_large < previous;) {
    previous = first_large;
    gap = stats::median(std::span(sizes).subspan(first_large));
    first_large = std::ranges::lower_bound(sizes, gap / 2) - sizes.begin();
  }
  if (first_large < kFewestFlips) return std::nullopt;
  const double noise =
      std::max(stats::median(std::span(sizes).first(first_large)) / kMedianDifference, kLeastDeviation);
  const std::size_t flips = std::ranges::count_if(sizes, [&](double size) { return std::abs(size - gap) < gap / 4; });
  if (gap < kLeastGap * noise || flips < kFewestFlips) return std::nullopt;
  return ModeShape{gap, noise};
}

struct ModeFit {
  double cost = 0;
  std::vector<bool> is_rare;
};

// The likeliest level at each point, by Viterbi's algorithm, and with it the mode. Costs are negative log-likelihoods.
ModeFit fit_modes(std::span<const double> values, double gap, double noise) {
  constexpr double kRareCost = 1.1;    // One score in four.
  constexpr double kOutlierCost = 8;   // As four deviations.
  constexpr double kNewLevelCost = 9;  // More than an outlier, which is then no level.
  std::vector<double> levels;
  for (const double value : values) {
    for (const double level : {value, value - gap}) levels.push_back(std::round(level / noise) * noise);
  }
  std::ranges::sort(levels);
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  const auto misfit = [&](double difference) { return difference * difference / (2 * noise * noise); };

  struct Path {
    double cost = 0;
    double level = 0;
    std::size_t since = 0;
  };
  std::vector<Path> paths;
  paths.reserve(levels.size());
  for (const double level : levels) paths.push_back({.level = level});
  std::vector<Path> best(values.size());  // Of those that end at each point.
  // A drifting series has as many levels as points. A level is followed only from a score near it, and only until
  // starting it afresh is cheaper.
  const double reach = std::sqrt(2 * kOutlierCost) * noise;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const double afresh = at == 0 ? 0 : best[at - 1].cost + kNewLevelCost;
    std::erase_if(paths, [&](const Path& path) { return path.cost > afresh; });
    for (const double middle : {values[at], values[at] - gap}) {
      for (auto level = std::ranges::lower_bound(levels, middle - reach);
           level != levels.end() && *level <= middle + reach; ++level) {
        if (std::ranges::find(paths, *level, &Path::level) == paths.end()) paths.push_back({afresh, *level, at});
      }
    }
    for (Path& path : paths) {
      const double difference = values[at] - path.level;
      path.cost += std::min({misfit(difference), misfit(difference - gap) + kRareCost, kOutlierCost});
    }
    best[at] = std::ranges::min(paths, {}, [](const Path& path) { return std::pair(path.cost, path.level); });
  }
  ModeFit fit{best.back().cost + static_cast<double>(values.size()) * std::log(noise),
              std::vector<bool>(values.size())};
  for (std::size_t end = values.size(); end > 0; end = best[end - 1].since) {
    for (std::size_t at = best[end - 1].since; at < end; ++at)
      fit.is_rare[at] = (values[at] - best[end - 1].level) / gap > 0.5;
  }
  return fit;
}

// The cost of the same model with one mode, with the noise from the median or the mean difference of successive scores.
double cost_without_modes(std::span<const double> values) {
  const std::vector<double> sizes = differences_of(values);
  double least = HUGE_VAL;
  for (const double noise : {stats::median(sizes) / kMedianDifference, stats::mean(sizes) / kMeanDifference})
    least = std::min(least, fit_modes(values, 0, std::max(noise, kLeastDeviation)).cost);
  return least;
}

}  // namespace

std::optional<Flips> find_flips(std::span<const double> scores) {
  if (std::ranges::min(scores) <= 0) return std::nullopt;
  std::vector<double> values(scores.size());
  std::ranges::transform(scores, values.begin(), [](double score) { return std::log(score); });
  const auto shape = shape_of(values);
  if (!shape) return std::nullopt;
  ModeFit above = fit_modes(values, shape->gap, shape->noise);
  ModeFit below = fit_modes(values, -shape->gap, shape->noise);
  constexpr double kLeastLead = 8;  // Any short series can be fitted a little better with two more parameters.
  if (std::min(above.cost, below.cost) > cost_without_modes(values) - kLeastLead) return std::nullopt;
  if (above.cost <= below.cost) return Flips{std::exp(shape->gap), std::move(above.is_rare)};
  return Flips{std::exp(-shape->gap), std::move(below.is_rare)};
}

}  // namespace whyslow::history
