// what: the time is spent in the vdso, which is not a file
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: read_clocks 1
// root: main
#include "spin.h"

[[gnu::noipa]] double read_clocks() {
  double sum = 0;
  while (cpu_seconds() < 0.2) {
    for (int read = 0; read < 10000; ++read) sum += cpu_seconds(CLOCK_MONOTONIC);
  }
  return sum;
}

int main() { return report(read_clocks() > 0); }
