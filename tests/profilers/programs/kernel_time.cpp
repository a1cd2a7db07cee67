// what: half of the CPU time is system time, in long reads that a signal could cut short
// build: g++ -std=c++17 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: read_zeros 0.5
// expect: user_work 0.5
// root: main
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>

#include "spin.h"

static char buffer[8 << 20];

[[gnu::noipa]] bool read_zeros(double seconds) {
  const int zeros = open("/dev/zero", O_RDONLY);
  bool whole = true;
  for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;)
    whole &= read(zeros, buffer, sizeof buffer) == sizeof buffer;
  close(zeros);
  return whole;
}

[[gnu::noipa]] void user_work() { spin(0.3); }

int main() {
  const bool ok = read_zeros(0.3);
  user_work();
  std::puts(ok ? "ok" : "a read was cut short");
  return ok ? 0 : 1;
}
