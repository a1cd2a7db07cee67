#include "profilers/recording/phases.h"

#include <algorithm>

namespace whyslow::profilers {

void Phases::note_timer(std::uint64_t time, bool started) {
  constexpr std::uint64_t kKeptNs = 1'000'000'000;  // Far longer than a sample waits to be read.
  timers_ = std::max(0, timers_ + (started ? 1 : -1));
  if ((timers_ > 0) == recent_.back().timed) return;
  time = std::max(time, recent_.back().time);
  timed_ns_ = timed_ns(time);
  recent_.push_back({time, timers_ > 0});
  while (recent_[1].time + kKeptNs < time) recent_.pop_front();
}

std::string_view Phases::at(std::uint64_t time) const {
  if (!request_.follow_cpu_clock_reads) return request_.phase_at ? request_.phase_at(time) : "";
  const auto next = std::ranges::upper_bound(recent_, time, {}, &Change::time);
  return next != recent_.begin() && next[-1].timed ? kTimedPhase : "";
}

double Phases::timed_ns(std::uint64_t end) const {
  const Change& last = recent_.back();
  return timed_ns_ + (last.timed && end > last.time ? static_cast<double>(end - last.time) : 0);
}

}  // namespace whyslow::profilers
