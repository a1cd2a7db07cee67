#include "profilers/launch/activity.h"

#include <algorithm>
#include <cmath>

namespace whyslow::launch {
namespace {

Activity::Amounts amounts_at(const Activity& activity, double time) {
  const auto after = std::ranges::lower_bound(activity.timeline, time, {}, &Activity::Point::time);
  if (after == activity.timeline.end()) return activity.total();
  if (after == activity.timeline.begin()) return {};
  const Activity::Point& before = after[-1];
  const double part = (time - before.time) / (after->time - before.time);
  Activity::Amounts amounts{std::lerp(before.so_far.cpu_ns, after->so_far.cpu_ns, part),
                            std::lerp(before.so_far.delay_ns, after->so_far.delay_ns, part)};
  // The kernel counts a wait only once it has ended. One that does not fit between `time` and the next reading must
  // have begun before `time`.
  if (activity.threads == 1 && after->so_far.delay_ns - before.so_far.delay_ns > after->time - time)
    amounts.delay_ns = after->so_far.delay_ns;
  return amounts;
}

}  // namespace

Activity::Amounts Activity::between(double from, double to, std::optional<double> known_delay_ns) const {
  const Amounts first = amounts_at(*this, from), last = amounts_at(*this, to);
  Amounts amounts{last.cpu_ns - first.cpu_ns,
                  std::clamp(known_delay_ns.value_or(last.delay_ns - first.delay_ns), 0.0, to - from)};
  if (threads != 1) return amounts;
  // The kernel's CPU time of a running thread lags by up to a tick. The time less the waits and sleeps is more exact.
  const double own_ns = timeline.back().time - timeline.front().time - total().delay_ns;
  const double left_ns = to - from - amounts.delay_ns;
  amounts.cpu_ns = std::min(left_ns, std::max(amounts.cpu_ns, left_ns - (own_ns - total().cpu_ns)));
  return amounts;
}

}  // namespace whyslow::launch
