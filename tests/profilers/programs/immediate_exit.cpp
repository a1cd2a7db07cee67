// what: the program leaves through _exit, so no destructor or atexit handler can write a profile
// build: g++ -std=c++17 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: early_work 0.33
// expect: final_work 0.67
// root: main
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "spin.h"

[[gnu::noipa]] void early_work() { spin(0.2); }
[[gnu::noipa]] void final_work() { spin(0.4); }

static void must_not_run() {
  std::puts("exit handlers ran after _exit");
  std::fflush(stdout);
  _exit(1);
}

int main() {
  std::atexit(must_not_run);
  early_work();
  final_work();
  std::puts("ok");
  std::fflush(stdout);
  _exit(0);
}
