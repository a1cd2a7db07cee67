// what: work runs in a signal handler on the program's own alternate stack, which it then gives up
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: handler_work 0.5
// expect: later_work 0.5
#include <csignal>

#include "spin.h"

static char alternate[32768];

[[gnu::noipa]] void handler_work(int) { spin(0.15); }
[[gnu::noipa]] void later_work() { spin(0.15); }

int main() {
  stack_t own{alternate, 0, sizeof alternate}, none{nullptr, SS_DISABLE, 0}, seen{};
  bool ok = sigaltstack(&own, &seen) == 0 && seen.ss_flags == SS_DISABLE;
  struct sigaction action {};
  action.sa_handler = handler_work;
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR1, &action, nullptr);
  raise(SIGUSR1);
  ok &= sigaltstack(&none, &seen) == 0 && seen.ss_sp == alternate;
  ok &= sigaltstack(nullptr, &seen) == 0 && seen.ss_flags == SS_DISABLE;
  later_work();
  return report(ok);
}
