#include "workflows/bisect/evidence.h"

#include <algorithm>
#include <cmath>

#include "workflows/stats/run_order.h"
#include "workflows/stats/summary.h"
#include "workflows/stats/verdict.h"

namespace whyslow::bisect {
namespace {

SideScores scores_in_order(const std::vector<double>& costs, bool is_base) {
  SideScores side{.samples = costs};
  for (int run = 0; run < std::ssize(costs); ++run)
    side.order.push_back(2 * run + (stats::base_goes_first(run) == is_base ? 0 : 1));
  return side;
}

}  // namespace

void Evidence::add(const Batch& batch) {
  // Lax, since the search recovers from a wrong turn, and four runs a side can just reach it.
  constexpr double kErrorRate = 0.03;
  all_.older.insert(all_.older.end(), batch.older.begin(), batch.older.end());
  all_.newer.insert(all_.newer.end(), batch.newer.begin(), batch.newer.end());
  if (batch.timed_out) {
    estimate_ = low_ = high_ = direction_ * std::log(stats::median(batch.newer) / stats::median(batch.older));
    return;
  }
  Case judged{.base = scores_in_order(all_.older, true), .head = scores_in_order(all_.newer, false)};
  stats::judge(judged, {.error_rate = kErrorRate});
  const auto change_of = [&](double improvement) { return direction_ * std::log(std::max(1e-9, 1 - improvement)); };
  estimate_ = change_of(judged.improvement.value_or(0));
  low_ = -HUGE_VAL;
  high_ = HUGE_VAL;
  if (judged.interval)
    std::tie(low_, high_) = std::minmax({change_of((*judged.interval)[0]), change_of((*judged.interval)[1])});
}

}  // namespace whyslow::bisect
