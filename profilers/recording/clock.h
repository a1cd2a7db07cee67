#pragma once

#include <cstdint>
#include <ctime>

namespace whyslow::profilers {

// Nanoseconds, by default on the clock that the agent and perf_event stamp their records with.
inline std::uint64_t now_ns(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * std::uint64_t{1'000'000'000} + time.tv_nsec;
}

// CPU timers fire no more often than this.
inline double kernel_tick_ns() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  return static_cast<double>(resolution.tv_nsec);
}

}  // namespace whyslow::profilers
