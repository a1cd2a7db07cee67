#include "profilers/recording/missed_time.h"

#include <algorithm>
#include <cmath>

#include "profilers/recording/clock.h"

namespace whyslow::profilers {

void MissedTime::note(pid_t tid, const RunningPlace& place, double weight) {
  Thread& thread = threads_[tid];
  thread.last = place;
  thread.weight += weight;
  if (weight > 0 && is_brief(thread)) ++thread.weighted_samples;
}

double MissedTime::missed_if_brief(pid_t tid, double cpu_ns) const {
  const auto thread = threads_.find(tid);
  if (thread == threads_.end()) return cpu_ns;
  // perf_event can hand a new thread the rest of its creator's period, and so give it more than it used.
  const double missed = cpu_ns - thread->second.weight;
  return is_brief(thread->second) || missed < 0 ? missed : 0;
}

const RunningPlace* MissedTime::last_of(pid_t tid) const {
  const auto thread = threads_.find(tid);
  return thread != threads_.end() ? &thread->second.last : nullptr;
}

double MissedTime::add_endings(Profile& profile, std::size_t type, double missing, double each) const {
  const double count = std::ranges::count_if(threads_, [&](const auto& entry) { return !is_brief(entry.second); });
  const double placed = std::clamp(missing, 0.0, count * each);
  for (const auto& [tid, thread] : threads_) {
    if (!is_brief(thread)) thread.last.add(profile, type, placed / count);
  }
  return missing - placed;
}

double MissedTime::add_brief_threads(Profile& profile, std::size_t type, double missing) const {
  const double count = std::ranges::count_if(threads_, [&](const auto& entry) { return is_brief(entry.second); });
  // One sample is expected for each tick of running time; three standard deviations more is the limit.
  const double placed = std::clamp(missing, 0.0, (count + 3 * std::sqrt(count)) * kernel_tick_ns());
  for (const auto& [tid, thread] : threads_) {
    if (is_brief(thread)) thread.last.add(profile, type, placed / count);
  }
  return missing - placed;
}

}  // namespace whyslow::profilers
