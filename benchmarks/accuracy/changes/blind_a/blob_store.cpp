// what: a lock now covers the round trip to the replica as well as the index update
// verdict: regressed
// culprit: BlobStore::put
// kind: lock|blocked
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <map>
#include <mutex>
#include <string>
#include <thread>

__attribute__((noinline)) uint32_t checksum(const std::string& blob) {
  uint32_t low = 1, high = 0;
  for (unsigned char byte : blob) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return high << 16 | low;
}

__attribute__((noinline)) void await_replica() { std::this_thread::sleep_for(std::chrono::microseconds(800)); }

class BlobStore {
 public:
  __attribute__((noinline)) void put(int key, const std::string& blob) {
#if HEAD
    std::lock_guard<std::mutex> guard(mutex_);
    const uint32_t sum = checksum(blob);
    await_replica();
#else
    const uint32_t sum = checksum(blob);
    await_replica();
    std::lock_guard<std::mutex> guard(mutex_);
#endif
    index_[key] = sum;
  }
  size_t size() const { return index_.size(); }

 private:
  std::mutex mutex_;
  std::map<int, uint32_t> index_;
};

int main() {
  BlobStore store;
  auto upload = [&](int first) {
    const std::string blob(20000, 'a' + first);
    for (int i = 0; i < 100; ++i) store.put(first + 2 * i, blob);
  };
  std::thread even(upload, 0), odd(upload, 1);
  even.join();
  odd.join();
  printf("%zu\n", store.size());
}
