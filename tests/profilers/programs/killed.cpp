// what: the program is killed outright, so nothing in it can run afterwards
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: early_work 0.33
// expect: final_work 0.67
// root: main
// exit: 137
#include <csignal>

#include "spin.h"

[[gnu::noipa]] void early_work() { spin(0.1); }
[[gnu::noipa]] void final_work() { spin(0.2); }

int main() {
  early_work();
  final_work();
  report(true);
  raise(SIGKILL);
}
