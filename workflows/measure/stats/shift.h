#pragma once

#include <optional>
#include <span>
#include <vector>

// Estimates of head minus base. Each interval misses the true value with at most the given error rate.
namespace whyslow::stats {

struct Shift {
  double estimate = 0;
  double low = 0;
  double high = 0;

  double width() const { return high - low; }
  bool excludes_zero() const { return low > 0 || high < 0; }
};

struct TwoSamples {
  std::vector<double> base;
  std::vector<double> head;
};

// The smallest error rate that a rank test on samples of these sizes can have.
double smallest_rank_error(std::size_t base_count, std::size_t head_count);

// Hodges and Lehmann's median of all differences, with the interval of the Wilcoxon rank-sum test. Values are compared
// only within their own group. Empty when they are too few for the error rate.
std::optional<Shift> rank_shift(std::vector<TwoSamples> groups, double error_rate);

// The same for samples taken in pairs, with the signed-rank test. Noise that a pair shares drops out.
std::optional<Shift> paired_shift(const TwoSamples& samples, double error_rate);

// The difference of the means, with Welch's interval. Each side needs two values.
Shift normal_shift(const TwoSamples& samples, double error_rate, double least_deviation);

// The mean difference of at least two pairs, with Student's interval.
Shift paired_normal_shift(const TwoSamples& samples, double error_rate);

struct Proportion {
  double hits = 0;
  double count = 0;
};
// The difference of two proportions, with Newcombe's continuity-corrected score interval.
Shift proportion_shift(Proportion base, Proportion head, double error_rate);

}  // namespace whyslow::stats
