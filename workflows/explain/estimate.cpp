#include "workflows/explain/estimate.h"

#include <algorithm>
#include <functional>

#include "workflows/stats/summary.h"

namespace whyslow::explain {
namespace {

// A few runs can agree by luck, so their variance is averaged with the expected one, which counts as this many runs.
constexpr double kExpectedVarianceWeight = 2;
constexpr double kExpectedRunToRunSpread = 0.02;
constexpr double kNormalDegreesOfFreedom = 1000;

template <typename Operation>
void combine(RunCosts& into, const RunCosts& other, Operation operation) {
  for (const size_t side : {kBase, kHead}) {
    into.runs[side].resize(other.runs[side].size());
    std::ranges::transform(into.runs[side], other.runs[side], into.runs[side].begin(), operation);
  }
}

}  // namespace

RunCosts& RunCosts::operator+=(const RunCosts& other) {
  combine(*this, other, std::plus());
  return *this;
}

RunCosts& RunCosts::operator-=(const RunCosts& other) {
  combine(*this, other, std::minus());
  return *this;
}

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

Estimate estimate_against(const RunCosts& costs, const RunCosts& rest, const BothSides<double>& grain) {
  const double usual_rest = (stats::mean(rest.runs[kBase]) + stats::mean(rest.runs[kHead])) / 2;
  RunCosts levelled = costs;
  for (const size_t side : {kBase, kHead}) {
    for (size_t run = 0; run < rest.runs[side].size(); ++run) {
      if (rest.runs[side][run] <= 0) return estimate_change(costs, grain);
      levelled.runs[side][run] *= usual_rest / rest.runs[side][run];
    }
  }
  return estimate_change(levelled, grain);
}

}  // namespace whyslow::explain
