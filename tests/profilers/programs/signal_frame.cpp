// what: a stack leads through a signal frame to the code that was interrupted
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: interrupted_caller 1
// root: main
#include <csignal>

#include "spin.h"

[[gnu::noipa]] void handler_work(int) { spin(0.2); }
[[gnu::noipa]] bool interrupted_caller() { return raise(SIGUSR1) == 0; }

int main() {
  std::signal(SIGUSR1, handler_work);
  return report(interrupted_caller());
}
