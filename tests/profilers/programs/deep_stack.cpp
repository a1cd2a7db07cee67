// what: the work sits under 200 KB of stack, reached by two callers that only a complete unwind tells apart
// build: g++ -std=c++17 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: first_route 0.67
// expect: second_route 0.33
// root: main
#include <cstdio>
#include <ctime>

#include "spin.h"

[[gnu::noipa]] void bottom_work(double seconds) { spin(seconds); }

[[gnu::noipa]] int descend(int depth, double seconds) {
  volatile char frame[1024];
  frame[0] = frame[1023] = 1;
  int below = 0;
  if (depth > 1)
    below = descend(depth - 1, seconds);
  else
    bottom_work(seconds);
  return below + frame[0] * frame[1023];
}

[[gnu::noipa]] bool first_route() { return descend(200, 0.4) == 200; }
[[gnu::noipa]] bool second_route() { return descend(200, 0.2) == 200; }

int main() {
  const bool ok = first_route() && second_route();
  std::puts(ok ? "ok" : "a frame was overwritten");
  return ok ? 0 : 1;
}
