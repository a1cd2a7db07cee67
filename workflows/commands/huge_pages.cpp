#include "workflows/commands/huge_pages.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace whyslow::commands {

void prefer_huge_pages() {
  constexpr std::size_t kHugePage = 2 << 20;
  constexpr std::size_t kHeapBytes = 8 << 20;
  constexpr std::size_t kPastTheHeap = 256 << 10;  // More than malloc has at hand, so it grows the heap.
  static void* filler = nullptr;
  if (filler != nullptr) return;
  mallopt(M_MMAP_THRESHOLD, 32 << 20);  // The most that malloc would come to by itself.
  mallopt(M_TOP_PAD, kHeapBytes);
  filler = std::malloc(kPastTheHeap);
  const auto start = reinterpret_cast<std::uintptr_t>(filler);
  const std::uintptr_t boundary = (start + kPastTheHeap + kHugePage) / kHugePage * kHugePage;
  const auto end = reinterpret_cast<std::uintptr_t>(sbrk(0));
  if (filler == nullptr || boundary >= end) return;  // Another allocator is in use.
  madvise(reinterpret_cast<void*>(boundary), end - boundary, MADV_HUGEPAGE);
  // Never touched: it moves the next allocations into the first huge page.
  if (void* grown = std::realloc(filler, boundary - start)) filler = grown;
}

}  // namespace whyslow::commands
