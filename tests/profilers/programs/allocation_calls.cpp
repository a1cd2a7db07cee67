// what: each way to get memory takes a fifth of the bytes, under each allocator
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out}
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out} -DOWN_NEW
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out} -ltcmalloc_minimal
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out} -lmimalloc
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out} -ljemalloc -Wl,-z,now
// kind: alloc
// expect: through_new 0.2
// expect: through_aligned_new 0.2
// expect: through_memalign 0.2
// expect: through_realloc 0.2
// expect: through_mmap 0.2
// root: main
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <new>

#include "spin.h"

constexpr size_t kSize = 8192;
static bool ok = true;

[[gnu::noipa]] void* check(void* block, size_t alignment) {
  ok &= block != nullptr && reinterpret_cast<std::uintptr_t>(block) % alignment == 0;
  return block;
}

#ifdef OWN_NEW
void* operator new(size_t size) { return std::malloc(size); }
void operator delete(void* block) noexcept { std::free(block); }
#endif

[[gnu::noipa]] void through_new() { operator delete(check(operator new(kSize), 16)); }
[[gnu::noipa]] void through_aligned_new() {
  operator delete(check(operator new(kSize, std::align_val_t(256)), 256), std::align_val_t(256));
}
[[gnu::noipa]] void through_memalign() {
  void* block = nullptr;
  ok &= posix_memalign(&block, 4096, kSize) == 0;
  std::free(check(block, 4096));
}
[[gnu::noipa]] void through_realloc() { std::free(check(std::realloc(check(std::malloc(8), 8), kSize), 16)); }
[[gnu::noipa]] void through_mmap() {
  munmap(check(mmap(nullptr, kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096), kSize);
}

int main() {
  for (int round = 0; round < 80000; ++round) {
    for (const auto way : {through_new, through_aligned_new, through_memalign, through_realloc, through_mmap}) way();
  }
  return report(ok);
}
