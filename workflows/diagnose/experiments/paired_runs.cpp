#include "workflows/diagnose/experiments/paired_runs.h"

#include <algorithm>
#include <cmath>

#include "workflows/measure/stats/run_order.h"
#include "workflows/measure/stats/summary.h"
#include "workflows/measure/stats/verdict.h"

namespace whyslow::diagnose {
namespace {

SideScores scores_in_order(const std::vector<double>& costs, bool is_base) {
  SideScores side{.samples = costs};
  for (int run = 0; run < std::ssize(costs); ++run)
    side.order.push_back(2 * run + (stats::base_goes_first(run) == is_base ? 0 : 1));
  return side;
}

}  // namespace

std::vector<double> log_ratios(std::span<const double> first, std::span<const double> second) {
  std::vector<double> ratios(std::min(first.size(), second.size()));
  for (std::size_t at = 0; at < ratios.size(); ++at) ratios[at] = std::log(second[at] / first[at]);
  return ratios;
}

void PairedRuns::add(std::span<const double> first, std::span<const double> second, bool together) {
  together_ = together_ && together;
  const double level = std::sqrt(stats::median(first) * stats::median(second));
  for (const double cost : first) costs_.base.push_back(level > 0 ? cost / level : cost);
  for (const double cost : second) costs_.head.push_back(level > 0 ? cost / level : cost);
}

stats::Shift PairedRuns::shift(double error_rate) const {
  Case judged{
      .base = scores_in_order(costs_.base, true), .head = scores_in_order(costs_.head, false), .together = together_};
  stats::judge(judged, {.error_rate = error_rate});
  const auto change_of = [](double improvement) { return std::log(std::max(1e-9, 1 - improvement)); };
  const double estimate = change_of(judged.improvement.value_or(0));
  if (!judged.interval) return {estimate, -HUGE_VAL, HUGE_VAL};
  return {estimate, change_of((*judged.interval)[1]), change_of((*judged.interval)[0])};
}

}  // namespace whyslow::diagnose
