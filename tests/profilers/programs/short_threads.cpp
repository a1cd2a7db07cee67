// what: a third of the CPU time is spent in 1200 threads that are each shorter than a sampling period
// build: g++ -std=c++17 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: brief_task 0.33
// runs: 3
#include <pthread.h>

#include "spin.h"

static double brief_total = 0;

// As in spin(), it seldom reads its CPU clock.
[[gnu::noipa]] void* brief_task(void* token) {
  const double start = cpu_seconds();
  for (const double until = cpu_seconds(CLOCK_MONOTONIC) + 150e-6; cpu_seconds(CLOCK_MONOTONIC) < until;) {
    for (volatile int i = 0; i < 10000; i = i + 1) {
    }
  }
  brief_total += cpu_seconds() - start;
  return token;
}

// Fills up the process's CPU time, so that the share does not depend on what starting a thread costs.
[[gnu::noipa]] void fill_up_to(double seconds) { spin(seconds - cpu_seconds(CLOCK_PROCESS_CPUTIME_ID)); }

int main() {
  bool ok = true;
  for (int i = 0; ok && i < 1200; ++i) {
    pthread_t thread;
    void* result = nullptr;
    ok = pthread_create(&thread, nullptr, brief_task, &ok) == 0 && pthread_join(thread, &result) == 0 && result == &ok;
  }
  fill_up_to(3 * brief_total);
  std::puts(ok ? "ok" : "a thread could not start or lost its result");
  return ok ? 0 : 1;
}
