#pragma once

#include <cstdio>
#include <ctime>

inline double cpu_seconds(clockid_t clock = CLOCK_THREAD_CPUTIME_ID) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

// Reading a CPU clock lets the scheduler end the thread's turn early. On a busy machine, a thread that does it often
// hardly ever meets a tick. So this reads it only when the time can be up.
[[gnu::always_inline]] inline void spin(double seconds) {
  for (const double end = cpu_seconds() + seconds; seconds > 0; seconds = end - cpu_seconds()) {
    for (const double until = cpu_seconds(CLOCK_MONOTONIC) + seconds; cpu_seconds(CLOCK_MONOTONIC) < until;) {
      for (volatile int i = 0; i < 200000; i = i + 1) {
      }
    }
  }
}

inline int report(bool unharmed) {
  std::puts(unharmed ? "ok" : "harmed");
  std::fflush(stdout);
  return unharmed ? 0 : 1;
}
