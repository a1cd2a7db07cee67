#include "workflows/measure/stats/shift.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>

#include "workflows/measure/stats/summary.h"

namespace whyslow::stats {
namespace {

// Up to here the counts of rank arrangements fit 64 bits. Beyond, the normal curve is used, whose tails are heavier.
constexpr std::size_t kMostExactValues = 60;

// A rank interval runs from the difference at this depth, counted from 1, to the one as deep from the other end.
// `ways[s]` counts the arrangements whose statistic is s. 0 means that even the extremes are not enough.
std::size_t exact_depth(const std::vector<std::uint64_t>& ways, double error_rate) {
  const double allowed = std::accumulate(ways.begin(), ways.end(), 0.0) * error_rate / 2;
  std::size_t depth = 0;
  for (double tail = ways[0]; tail <= allowed; tail += ways[depth]) ++depth;
  return depth;
}

std::size_t approximate_depth(double differences, double variance, double error_rate) {
  return std::max(0.0, std::floor(differences / 2 - normal_critical(error_rate) * std::sqrt(variance) + 0.5));
}

// The coefficients of the Gaussian binomial (n + m choose n).
std::vector<std::uint64_t> rank_sum_ways(std::size_t n, std::size_t m) {
  std::vector<std::uint64_t> ways(n * m + 1);
  ways[0] = 1;
  for (std::size_t i = 1; i <= n; ++i) {
    for (std::size_t sum = n * m; sum >= m + i; --sum) ways[sum] -= ways[sum - m - i];
    for (std::size_t sum = i; sum <= n * m; ++sum) ways[sum] += ways[sum - i];
  }
  return ways;
}

std::vector<std::uint64_t> signed_rank_ways(std::size_t pairs) {
  std::vector<std::uint64_t> ways(pairs * (pairs + 1) / 2 + 1);
  ways[0] = 1;
  for (std::size_t rank = 1; rank <= pairs; ++rank) {
    for (std::size_t sum = ways.size() - 1; sum >= rank; --sum) ways[sum] += ways[sum - rank];
  }
  return ways;
}

// The difference at a place, counted from 1, in the sorted list of all differences within sorted groups. It bisects on
// the value and never makes that list, which is quadratic in size.
double difference_at(const std::vector<TwoSamples>& groups, std::size_t place) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  double low = kInfinity;
  double high = -kInfinity;
  for (const auto& [base, head] : groups) {
    low = std::min(low, head.front() - base.back());
    high = std::max(high, head.back() - base.front());
  }
  while (low < high) {
    const double pivot = std::min(std::midpoint(low, high), std::nextafter(high, low));
    std::size_t at_most = 0;
    double nearest_below = low;
    double nearest_above = high;
    for (const auto& [base, head] : groups) {
      std::size_t next = 0;
      for (const double from : base) {
        while (next < head.size() && head[next] - from <= pivot) ++next;
        at_most += next;
        if (next > 0) nearest_below = std::max(nearest_below, head[next - 1] - from);
        if (next < head.size()) nearest_above = std::min(nearest_above, head[next] - from);
      }
    }
    if (at_most >= place) {
      high = nearest_below;
    } else {
      low = nearest_above;
    }
  }
  return low;
}

double variance_of_mean(std::span<const double> values, double least_deviation) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::max(squares / (values.size() - 1), least_deviation * least_deviation) / values.size();
}

Shift wilson_interval(Proportion proportion, double z) {
  const double count = proportion.count;
  const auto bound = [&](double direction) {
    const double hits = std::clamp(proportion.hits + direction / 2, 0.0, count);
    return (hits + z * z / 2 + direction * z * std::sqrt(hits * (count - hits) / count + z * z / 4)) / (count + z * z);
  };
  return {proportion.hits / count, bound(-1), bound(1)};
}

}  // namespace

double smallest_rank_error(std::size_t base_count, std::size_t head_count) {
  double rate = 2;
  for (std::size_t i = 1; i <= base_count; ++i) rate *= static_cast<double>(i) / (head_count + i);
  return rate;
}

std::optional<Shift> rank_shift(std::vector<TwoSamples> groups, double error_rate) {
  std::erase_if(groups, [](const TwoSamples& group) { return group.base.empty() || group.head.empty(); });
  if (groups.empty()) return std::nullopt;
  std::size_t differences = 0;
  double variance = 0;
  for (auto& [base, head] : groups) {
    std::ranges::sort(base);
    std::ranges::sort(head);
    differences += base.size() * head.size();
    variance += (base.size() + head.size() + 1) / 12.0 * base.size() * head.size();
  }
  const std::size_t n = groups[0].base.size();
  const std::size_t m = groups[0].head.size();
  const std::size_t depth = groups.size() == 1 && n + m <= kMostExactValues
                                ? exact_depth(rank_sum_ways(n, m), error_rate)
                                : approximate_depth(differences, variance, error_rate);
  if (depth == 0) return std::nullopt;
  return Shift{std::midpoint(difference_at(groups, (differences + 1) / 2), difference_at(groups, differences / 2 + 1)),
               difference_at(groups, depth), difference_at(groups, differences + 1 - depth)};
}

std::optional<Shift> paired_shift(const TwoSamples& samples, double error_rate) {
  const std::size_t pairs = samples.base.size();
  std::vector<double> averages;
  for (std::size_t i = 0; i < pairs; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      averages.push_back(std::midpoint(samples.head[i] - samples.base[i], samples.head[j] - samples.base[j]));
    }
  }
  const std::size_t depth =
      pairs <= kMostExactValues
          ? exact_depth(signed_rank_ways(pairs), error_rate)
          : approximate_depth(averages.size(), averages.size() * (2 * pairs + 1) / 12.0, error_rate);
  if (depth == 0) return std::nullopt;
  const auto at = [&](std::size_t place) {
    std::ranges::nth_element(averages, averages.begin() + place);
    return averages[place];
  };
  return Shift{median(averages), at(depth - 1), at(averages.size() - depth)};
}

Shift normal_shift(const TwoSamples& samples, double error_rate, double least_deviation) {
  const double base = variance_of_mean(samples.base, least_deviation);
  const double head = variance_of_mean(samples.head, least_deviation);
  const double freedom =
      std::pow(base + head, 2) / (base * base / (samples.base.size() - 1) + head * head / (samples.head.size() - 1));
  const double estimate = mean(samples.head) - mean(samples.base);
  const double margin = student_critical(error_rate, freedom) * std::sqrt(base + head);
  return {estimate, estimate - margin, estimate + margin};
}

Shift paired_normal_shift(const TwoSamples& samples, double error_rate) {
  std::vector<double> differences(samples.base.size());
  std::ranges::transform(samples.head, samples.base, differences.begin(), std::minus());
  const double margin =
      student_critical(error_rate, differences.size() - 1) * std::sqrt(variance_of_mean(differences, 0));
  return {mean(differences), mean(differences) - margin, mean(differences) + margin};
}

Shift proportion_shift(Proportion base, Proportion head, double error_rate) {
  const double z = normal_critical(error_rate);
  const Shift from = wilson_interval(base, z);
  const Shift to = wilson_interval(head, z);
  const double estimate = to.estimate - from.estimate;
  return {estimate, estimate - std::hypot(to.estimate - to.low, from.high - from.estimate),
          estimate + std::hypot(to.high - to.estimate, from.estimate - from.low)};
}

}  // namespace whyslow::stats
