// what: a thread that nobody waits for works more, and the main path sleeps longer
// verdict: regressed
// culprit: handshake
// kind: blocked
#include "work.h"
#include <unistd.h>
#include <thread>

volatile uint64_t sink;
NOINLINE void gather_statistics() {
  for (;;) {
#if HEAD
    sink = mix(sink, 400000);
#else
    sink = mix(sink, 20000);
#endif
    usleep(500);
  }
}

NOINLINE void handshake() {
#if HEAD
  usleep(9000);
#else
  usleep(6000);
#endif
}

int main() {
  std::thread(gather_statistics).detach();
  for (int i = 0; i < 10; ++i) handshake();
  return finish(0);
}
