// what: the main thread sleeps in a polling loop while a worker got slower
// verdict: regressed
// culprit: build_index
// kind: cpu
#include "work.h"
#include <unistd.h>
#include <atomic>
#include <thread>

std::atomic<uint64_t> result;
NOINLINE void build_index() {
#if HEAD
  result = mix(1, 40000000) | 1;
#else
  result = mix(1, 20000000) | 1;
#endif
}

NOINLINE void await_index() {
  while (!result) usleep(500);
}

int main() {
  std::thread worker(build_index);
  await_index();
  worker.join();
  return finish(result);
}
