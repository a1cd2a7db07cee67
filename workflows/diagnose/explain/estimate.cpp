#include "workflows/diagnose/explain/estimate.h"

#include <algorithm>

#include "workflows/measure/stats/summary.h"

namespace whyslow::explain {
namespace {

// A few runs can agree by luck, so their variance is averaged with the expected one, which counts as this many runs.
constexpr double kExpectedVarianceWeight = 2;
constexpr double kExpectedRunToRunSpread = 0.02;
constexpr double kNormalDegreesOfFreedom = 1000;

}  // namespace

double Estimate::margin(double error_rate) const {
  return error * stats::student_critical(error_rate, degrees_of_freedom);
}

// Welch's test, with moderated variances.
Estimate estimate_change(const RunCosts& costs, const BothSides<double>& grain) {
  Estimate estimate;
  double variance = 0;
  double freedom_terms = 0;
  for (const size_t side : {kBase, kHead}) {
    const std::vector<double>& runs = costs.runs[side];
    if (runs.empty()) continue;
    const double count = static_cast<double>(runs.size());
    const double mean = estimate.mean[side] = stats::mean(runs);
    double of_one_run = grain[side] * std::max(mean, grain[side] / count);  // Counts of samples are Poisson.
    double freedom = kNormalDegreesOfFreedom;
    if (runs.size() > 1) {
      double squares = kExpectedVarianceWeight * (of_one_run + std::pow(kExpectedRunToRunSpread * mean, 2));
      for (const double cost : runs) squares += std::pow(cost - mean, 2);
      freedom = kExpectedVarianceWeight + count - 1;
      of_one_run = squares / freedom;
    }
    variance += of_one_run / count;
    freedom_terms += std::pow(of_one_run / count, 2) / freedom;
  }
  estimate.error = std::sqrt(variance);
  estimate.degrees_of_freedom = freedom_terms > 0 ? variance * variance / freedom_terms : kNormalDegreesOfFreedom;
  return estimate;
}

}  // namespace whyslow::explain
