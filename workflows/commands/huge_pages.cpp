// The tables of a large profile take gigabytes. In huge pages they cost far fewer faults and misses of the TLB, and
// many systems give those only on request.
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // They bring their own.

[[gnu::noinline]] void* operator new(std::size_t size) {
  constexpr std::size_t kPage = 4096, kLargeBlock = 8 << 20;
  void* block = std::malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  if (size >= kLargeBlock) {
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(block) % kPage;
    madvise(static_cast<char*>(block) - offset, size + offset, MADV_HUGEPAGE);
  }
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }

#endif
