// what: a lock now covers an unchanged slow call
// verdict: regressed
// culprit: lookup
// kind: lock
#include "work.h"
#include <unistd.h>
#include <mutex>
#include <thread>
#include <vector>

std::mutex cache_mutex;
uint64_t cached;
NOINLINE uint64_t fetch_remote(uint64_t key) {
  usleep(700);
  return mix(key, 10000);
}

NOINLINE void lookup(uint64_t key) {
  std::unique_lock<std::mutex> lock(cache_mutex);
#if HEAD
  const uint64_t value = fetch_remote(key);
#else
  lock.unlock();
  const uint64_t value = fetch_remote(key);
  lock.lock();
#endif
  cached += value;
}

int main() {
  std::vector<std::thread> clients;
  for (int t = 0; t < 4; ++t)
    clients.emplace_back([] { for (int i = 0; i < 40; ++i) lookup(i); });
  for (auto& client : clients) client.join();
  return finish(cached);
}
