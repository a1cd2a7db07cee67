// what: the producer got slower, and the consumer on the main thread waits
// verdict: regressed
// culprit: produce
// kind: cpu
#include "work.h"
#include <condition_variable>
#include <mutex>
#include <queue>
#include <thread>

std::mutex mutex;
std::condition_variable ready;
std::queue<uint64_t> items;
NOINLINE uint64_t produce(uint64_t item) {
#if HEAD
  return mix(item, 220000);
#else
  return mix(item, 80000);
#endif
}

NOINLINE uint64_t take() {
  std::unique_lock<std::mutex> lock(mutex);
  ready.wait(lock, [] { return !items.empty(); });
  const uint64_t item = items.front();
  items.pop();
  return item;
}

NOINLINE uint64_t consume(uint64_t item) { return mix(item, 50000); }
int main() {
  std::thread producer([] {
    for (int i = 0; i < 250; ++i) {
      const uint64_t item = produce(i);
      { std::lock_guard<std::mutex> guard(mutex); items.push(item); }
      ready.notify_one();
    }
  });
  uint64_t sum = 0;
  for (int i = 0; i < 250; ++i) sum += consume(take());
  producer.join();
  return finish(sum);
}
