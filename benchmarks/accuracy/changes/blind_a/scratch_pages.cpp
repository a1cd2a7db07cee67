// what: a pool now gives its pages back on release; the faults land in the code that fills the buffer
// verdict: regressed
// culprit: ScratchPool::release
// kind: kernel
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

class ScratchPool {
 public:
  static constexpr size_t kBytes = 1 << 20;
  ScratchPool() : memory_(mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (memory_ == MAP_FAILED) abort();
  }
  ~ScratchPool() { munmap(memory_, kBytes); }
  uint32_t* acquire() {
    ++leases_;
    return static_cast<uint32_t*>(memory_);
  }
  __attribute__((noinline)) void release() {
    --leases_;
#if HEAD
    if (leases_ == 0) madvise(memory_, kBytes, MADV_DONTNEED);
#endif
  }

 private:
  void* memory_;
  int leases_ = 0;
};

__attribute__((noinline)) void decode_deltas(uint32_t* column, size_t count, uint32_t first) {
  for (size_t i = 0; i < count; ++i) column[i] = first += i & 7;
}

__attribute__((noinline)) size_t count_matches(const uint32_t* column, size_t count) {
  return std::count_if(column, column + count, [](uint32_t value) { return value % 10 == 3; });
}

int main() {
  ScratchPool pool;
  size_t matches = 0;
  for (int block = 0; block < 350; ++block) {
    uint32_t* column = pool.acquire();
    decode_deltas(column, ScratchPool::kBytes / 4, block);
    matches += count_matches(column, ScratchPool::kBytes / 4);
    pool.release();
  }
  printf("%zu\n", matches);
}
