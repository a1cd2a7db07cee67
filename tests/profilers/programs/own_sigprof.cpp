// what: the program runs its own SIGPROF interval timer and must get its own ticks, no more and no fewer
// build: g++ -std=c++17 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: major_part 0.75
// expect: minor_part 0.25
// root: main
#include <sys/time.h>

#include <cmath>
#include <csignal>
#include <cstdio>
#include <ctime>

#include "spin.h"

constexpr clockid_t kProcessTicks = -8;  // The clock that ITIMER_PROF counts, which libc does not name.

static volatile std::sig_atomic_t ticks = 0;
static void on_tick(int) { ticks = ticks + 1; }

[[gnu::noipa]] void major_part() { spin(0.45); }
[[gnu::noipa]] void minor_part() { spin(0.15); }

int main() {
  std::signal(SIGPROF, on_tick);
  const itimerval every_20ms{{0, 20000}, {0, 20000}};
  const double start = cpu_seconds(kProcessTicks);
  setitimer(ITIMER_PROF, &every_20ms, nullptr);
  major_part();
  minor_part();

  const itimerval off{};
  itimerval last;
  setitimer(ITIMER_PROF, &off, &last);
  const bool ok =
      std::abs(ticks - (cpu_seconds(kProcessTicks) - start) / 0.02) <= 2 && last.it_interval.tv_usec == 20000;
  std::puts(ok ? "ok" : "the timer was changed, or ticks were added or taken");
  return ok ? 0 : 1;
}
