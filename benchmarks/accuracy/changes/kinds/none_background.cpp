// what: only a thread that nobody waits for works more
// verdict: none
#include "work.h"
#include <unistd.h>
#include <thread>

volatile uint64_t sink;
NOINLINE void scrub() {
#if HEAD
  sink = mix(1, 8000000);
#else
  sink = mix(1, 100000);
#endif
}

int main() {
  std::thread scrubber(scrub);
  usleep(80000);
  scrubber.join();
  return finish(0);
}
