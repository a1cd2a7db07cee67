// what: the program resets, handles and then waits for every real-time signal
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: after_reset 0.5
// expect: with_handlers 0.5
// root: main
#include <unistd.h>

#include <csignal>

#include "spin.h"

static volatile std::sig_atomic_t handled = 0;

[[gnu::noipa]] void after_reset() { spin(0.15); }
[[gnu::noipa]] void with_handlers() { spin(0.15); }

int main() {
  bool ok = true;
  for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) ok &= std::signal(number, SIG_DFL) == SIG_DFL;
  after_reset();
  for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) {
    std::signal(number, [](int) { handled = handled + 1; });
    raise(number);
  }
  with_handlers();
  ok &= handled == SIGRTMAX - SIGRTMIN + 1;
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  const timespec patience{2, 0};
  for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) {
    kill(getpid(), number);
    ok &= sigtimedwait(&all, nullptr, &patience) == number;
  }
  return report(ok);
}
