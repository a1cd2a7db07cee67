#include "workflows/measure/stats/sequence.h"

#include <algorithm>
#include <cmath>

#include "workflows/measure/stats/shift.h"

namespace whyslow::stats {
namespace {

// The parts of the error rate. The first is just enough for 6 runs a side that do not overlap, when one case has the
// whole budget; later looks are about 1.4 times apart.
constexpr Look kLookShares[] = {{6, 0.22},   {8, 0.20},   {10, 0.09},   {14, 0.09},  {20, 0.08},
                                {28, 0.06},  {40, 0.05},  {56, 0.04},   {80, 0.03},  {112, 0.02},
                                {160, 0.01}, {224, 0.01}, {320, 0.005}, {448, 0.005}};
constexpr double kLastLookShare = 0.06;
constexpr double kResumedLooksShare = 0.03;  // The n-th resumption gets 1 / (n (n + 1)) of it; those add up to 1.

// Below this, the width of a rank interval says more of the extremes than of the noise.
constexpr int kFewestRunsToGiveUp = 14;
// An interval that spans two modes shrinks at once when there are enough runs to judge each mode by itself.
constexpr int kFewestRunsToGiveUpOnModes = 28;
// About how many standard errors half an interval spans, at the error rates of the later looks.
constexpr double kErrorsInHalfWidth = 3.3;

double half_width(const Case& judged) { return ((*judged.interval)[1] - (*judged.interval)[0]) / 2; }

}  // namespace

bool LookPlan::has_look_at(int runs) const { return std::ranges::count(looks, runs, &Look::runs) > 0; }

double LookPlan::error_rate_at(int runs) const {
  const auto look = std::ranges::find(looks, runs, &Look::runs);
  return look != looks.end() ? look->error_rate : last_error_rate;
}

LookPlan plan_looks(double error_rate, int resumptions) {
  const double last_share = resumptions == 0 ? kLastLookShare : kResumedLooksShare / resumptions / (resumptions + 1);
  LookPlan plan{.last_error_rate = error_rate * last_share};
  double unspent = 0;  // A look that could decide nothing passes its part on.
  for (const auto& [runs, share] : kLookShares) {
    unspent += error_rate * share;
    if (smallest_rank_error(runs, runs) > unspent) continue;
    plan.looks.push_back({runs, unspent});
    unspent = 0;
  }
  return plan;
}

bool worth_more_runs(const Case& judged, double threshold, int most_runs, bool for_gate) {
  if (!judged.improvement) return false;
  const bool gate_is_open =
      for_gate && judged.verdict == Verdict::regressed && !judged.trips_gate && !judged.direction_assumed;
  if (judged.verdict != Verdict::inconclusive && !gate_is_open) return false;
  const int runs = judged.head->samples.size();
  if (runs >= most_runs) return false;
  const bool has_modes = judged.base->modes.size() > 1 || judged.head->modes.size() > 1;
  if (!judged.interval || runs < (has_modes ? kFewestRunsToGiveUpOnModes : kFewestRunsToGiveUp)) return true;

  // Could any change within one standard error of the estimate be settled by the narrowest interval within reach?
  const double size = std::abs(*judged.improvement);
  const double error = half_width(judged) / kErrorsInHalfWidth;
  const double narrowest = half_width(judged) * std::sqrt(static_cast<double>(runs) / most_runs);
  if (gate_is_open) return size + error - narrowest > threshold;
  return size + error > std::max(narrowest, threshold) || std::max(0.0, size - error) + narrowest < threshold;
}

void correct_for_stopping(Case& judged, const LookPlan& plan, double threshold) {
  if (!has_changed(judged) || !judged.interval || plan.looks.empty()) return;
  const double runs = judged.head->samples.size();
  if (runs <= plan.looks.front().runs) return;
  const double size = std::abs(*judged.improvement);
  const double least = std::min(std::abs((*judged.interval)[0]), std::abs((*judged.interval)[1]));
  // Outliers widen the interval and not the spreads; pairing does the opposite.
  constexpr double kErrorOfMedian = 1.25;  // Over that of a mean.
  const double error =
      std::min((size - least) / kErrorsInHalfWidth,
               kErrorOfMedian * std::hypot(judged.base->spread, judged.head->spread) / std::sqrt(runs));
  // The bias is the slope of 1 / runs against the true change, and the runs needed fall with its square.
  const double bias = 2 * error * error / size;
  judged.improvement = std::copysign(std::max(size - bias, threshold), *judged.improvement);
}

double runs_to_settle(const Case& judged, double threshold) {
  constexpr double kFinestMargin = 0.005;
  const double size = std::abs(*judged.improvement);
  // An estimate that is well inside its own interval is as likely noise, and then only `unchanged` settles the case.
  const bool looks_real = size > threshold && size > half_width(judged) / 2;
  const double margin = looks_real ? size : size < threshold ? threshold - size : threshold;
  const double growth = std::pow(half_width(judged) / std::max({margin, threshold / 2, kFinestMargin}), 2);
  return judged.head->samples.size() * std::max(growth, 2.0);
}

}  // namespace whyslow::stats
