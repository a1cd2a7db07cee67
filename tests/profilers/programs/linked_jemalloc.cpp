// what: jemalloc is linked in and must keep serving the program; its operator new does not go through malloc
// build: g++ -std=c++17 -O2 -g -pthread {src} -o {out} -ljemalloc
// kind: alloc
// expect: through_malloc 0.25
// expect: through_new 0.5
// expect: through_own_api 0.25
// root: main
#include <jemalloc/jemalloc.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr size_t kSize = 16384;
constexpr int kRounds = 500000;

[[gnu::noipa]] void through_malloc() {
  void* block = std::malloc(kSize);
  explicit_bzero(block, kSize);
  std::free(block);
}

[[gnu::noipa]] void through_new() {
  char* block = new char[2 * kSize];
  explicit_bzero(block, 2 * kSize);
  delete[] block;
}

[[gnu::noipa]] void through_own_api() {
  void* block = mallocx(kSize, 0);
  explicit_bzero(block, kSize);
  std::free(block);
}

int main() {
  for (int round = 0; round < kRounds; ++round) {
    through_malloc();
    through_new();
    through_own_api();
  }
  std::uint64_t served = 0;
  size_t length = sizeof served;
  const bool ok = mallctl("thread.allocated", &served, &length, nullptr, 0) == 0 && served >= 4 * kSize * kRounds;
  std::puts(ok ? "ok" : "another allocator served the program");
  return ok ? 0 : 1;
}
