#include "workflows/diagnose/bisect/quick_runs.h"

#include <algorithm>
#include <cmath>

#include "workflows/measure/stats/summary.h"

namespace whyslow::bisect {

void QuickRuns::add(const Batch& batch) {
  // Lax, since the search recovers from a wrong turn, and four runs a side can just reach it.
  constexpr double kErrorRate = 0.03;
  pairs_.add(batch.older, batch.newer);
  const double ratio = std::log(stats::median(batch.newer) / stats::median(batch.older));
  const stats::Shift shift = batch.timed_out ? stats::Shift{ratio, ratio, ratio} : pairs_.shift(kErrorRate);
  estimate_ = direction_ * shift.estimate;
  std::tie(low_, high_) = std::minmax({direction_ * shift.low, direction_ * shift.high});
}

}  // namespace whyslow::bisect
