// Counts the anonymous memory that the program maps itself. What the allocator maps is counted as it hands it out.

#include <sys/mman.h>

#include "profilers/agent/allocations.h"
#include "profilers/agent/allocator_entries.h"
#include "profilers/agent/emit.h"
#include "profilers/agent/live_blocks.h"

namespace whyslow::agent {
namespace {

std::atomic<bool> has_mapped_memory = false;

std::size_t in_whole_pages(std::size_t size) {
  const std::size_t page = getpagesize();
  return (size + page - 1) & -page;
}

// mremap does not say what it moves, and any part of a mapping can be moved. So the mappings that are not memory, such
// as files and reserved address space, are remembered by their start.
void note_mapped(const void* block, std::size_t size, bool is_memory) {
  if (!is_memory) return void(remember_block(block));
  forget_block(block);
  has_mapped_memory.store(true, std::memory_order_relaxed);
  note_allocation(block, size, RecordKind::mapped);
}

// The range can be part of a sampled mapping, or span several. whyslow knows their extents.
void note_unmapped(const void* block, std::size_t size) {
  if (!has_mapped_memory.load(std::memory_order_relaxed)) return;
  emit({.kind = RecordKind::unmapped,
        .subject = reinterpret_cast<std::uint64_t>(block),
        .amount = in_whole_pages(size)});
}

}  // namespace

WRAP(void*, mmap, (void* place, std::size_t size, int protection, int flags, int file, off_t offset)) {
  void* block = NEXT(mmap)(place, size, protection, flags, file, offset);
  if (block == MAP_FAILED || !is_outside_allocator(__builtin_return_address(0))) return block;
  if ((flags & MAP_FIXED) != 0) note_unmapped(block, size);
  note_mapped(block, size, (flags & MAP_ANONYMOUS) != 0 && (protection & PROT_WRITE) != 0);
  return block;
}
extern "C" [[gnu::visibility("default"), gnu::alias("mmap")]] decltype(wrapped_mmap) wrapped_mmap64 __asm__("mmap64");

WRAP(void*, mremap, (void* block, std::size_t old_size, std::size_t size, int flags, void* place)) {
  if (!is_outside_allocator(__builtin_return_address(0))) return NEXT(mremap)(block, old_size, size, flags, place);
  const bool was_remembered = forget_block(block);
  const bool is_memory = !was_remembered && has_mapped_memory.load(std::memory_order_relaxed);
  const bool may_free_addresses = (flags & MREMAP_MAYMOVE) != 0 || size < old_size;
  if (may_free_addresses) note_unmapped(block, old_size);  // Before the call, as in munmap.
  void* moved = NEXT(mremap)(block, old_size, size, flags, place);
  if (moved == MAP_FAILED) {
    if (was_remembered || (is_memory && may_free_addresses)) note_mapped(block, old_size, is_memory);
    return moved;
  }
  if (!may_free_addresses) note_unmapped(block, old_size);
  if ((flags & MREMAP_FIXED) != 0) note_unmapped(moved, size);
  note_mapped(moved, size, is_memory);
  return moved;
}

// Noted before the call: after it another thread may get the same addresses.
WRAP(int, munmap, (void* block, std::size_t size)) {
  const bool is_valid = reinterpret_cast<std::uint64_t>(block) % getpagesize() == 0;
  if (is_valid && is_outside_allocator(__builtin_return_address(0))) {
    forget_block(block);
    note_unmapped(block, size);
  }
  return NEXT(munmap)(block, size);
}

}  // namespace whyslow::agent
