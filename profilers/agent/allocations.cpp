// Counts every allocation, and samples them by bytes. The program's own allocator serves them all.

#include "profilers/agent/allocations.h"

#include <malloc.h>

#include <bit>
#include <cstdlib>
#include <utility>

#include "profilers/agent/adaptive_interval.h"
#include "profilers/agent/allocator_entries.h"
#include "profilers/agent/live_blocks.h"
#include "profilers/agent/threads.h"

namespace whyslow::agent {
namespace {

constexpr std::uint64_t kLeastByteInterval = 64;
constinit AdaptiveInterval allocation_interval(kLeastByteInterval);
constinit thread_local AllocationTotals unwanted_totals{};

// To four digits, without making the program load libm.
double natural_log(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const double mantissa = std::bit_cast<double>((bits & 0xfffffffffffff) | 0x3ff0000000000000);
  const double z = (mantissa - 1) / (mantissa + 1), square = z * z;
  return (static_cast<int>(bits >> 52) - 1023) * 0.6931471805599453 +
         2 * z * (1 + square * (1.0 / 3 + square * (0.2 + square / 7)));
}

// Exponential gaps give every byte the same chance, whatever the pattern of sizes.
void draw_next_sample() {
  thread.sampling_interval = allocation_interval.current();
  thread.bytes_until_sample =
      static_cast<std::uint64_t>(std::max(0.0, -natural_log(random_fraction())) * thread.sampling_interval);
}

// False while the agent has not started, or when it does not profile allocations.
bool start_counting() {
  start_process();
  if (process.ring == nullptr) return false;
  if (!process.settings.allocations) {
    thread.totals = &unwanted_totals;
    thread.bytes_until_sample = UINT64_MAX;
    return false;
  }
  take_allocation_totals();
  draw_next_sample();
  return true;
}

template <typename Allocate>
[[gnu::noinline]] void* allocate_and_sample(std::size_t size, Allocate allocate) {
  // Another library may allocate before the agent's constructors run. A failed dlsym does, and a look-up of free
  // would then free that message through free.
  NEXT(free);
  void* block = allocate();
  note_allocation(block, size);
  return block;
}

template <typename Allocate>
[[gnu::always_inline]] inline void* allocate_counted(std::size_t size, Allocate allocate) {
  return count_unsampled(size) ? allocate() : allocate_and_sample(size, allocate);
}

[[gnu::noinline]] void note_and_free(void* block) {
  note_free_if_sampled(block);
  NEXT(free)(block);
}

// The executable can define malloc itself, and then nothing reaches the agent.
bool malloc_is_seen() {
  const std::uint64_t before = thread.totals->count, until_sample = std::exchange(thread.bytes_until_sample, 1);
  void* block = reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_DEFAULT, "malloc"))(0);
  reinterpret_cast<void (*)(void*)>(dlsym(RTLD_DEFAULT, "free"))(block);
  thread.bytes_until_sample = until_sample;
  return std::exchange(thread.totals->count, before) != before;
}

[[gnu::constructor]] void find_allocator() {
  const KeepErrno keep;
  start_process();
  if (!process.settings.allocations || (thread.totals == nullptr && !start_counting())) return;
  if (malloc_is_seen()) {
    intercept_allocator_entries();
  } else {
    process.ring->own_allocators.fetch_add(1);
  }
}

}  // namespace

void note_allocation(const void* block, std::size_t size, RecordKind kind) {
  if (thread.totals == nullptr && !start_counting()) return;
  if (block == nullptr || !process.settings.allocations || count_unsampled(size)) return;
  thread.totals->bytes += size;
  ++thread.totals->count;
  const bool is_followed = kind == RecordKind::mapped || remember_block(block);
  const auto address = is_followed ? reinterpret_cast<std::uint64_t>(block) : 0;
  emit_with_stack({.kind = kind, .subject = address, .weight = thread.sampling_interval, .amount = size});
  allocation_interval.note_sample();
  draw_next_sample();
}

WRAP(void*, malloc, (std::size_t size)) {
  return allocate_counted(size, [=] { return CALL_NEXT(malloc, size); });
}
WRAP(void*, calloc, (std::size_t count, std::size_t size)) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) return NEXT(calloc)(count, size);
  return allocate_counted(bytes, [=] { return NEXT(calloc)(count, size); });
}
WRAP(void*, realloc, (void* block, std::size_t size)) {
  note_free(block);
  return allocate_counted(size, [=] { return NEXT(realloc)(block, size); });
}
WRAP(void*, aligned_alloc, (std::size_t alignment, std::size_t size)) {
  return allocate_counted(size, [=] { return NEXT(aligned_alloc)(alignment, size); });
}
WRAP(void*, memalign, (std::size_t alignment, std::size_t size)) {
  return allocate_counted(size, [=] { return NEXT(memalign)(alignment, size); });
}
WRAP(void*, valloc, (std::size_t size)) {
  return allocate_counted(size, [=] { return NEXT(valloc)(size); });
}
WRAP(void*, pvalloc, (std::size_t size)) {
  return allocate_counted(size, [=] { return NEXT(pvalloc)(size); });
}
WRAP(int, posix_memalign, (void** block, std::size_t alignment, std::size_t size)) {
  const int error = NEXT(posix_memalign)(block, alignment, size);
  if (error == 0) note_allocation(*block, size);
  return error;
}
WRAP(void, free, (void* block)) {
  if (may_be_sampled(block)) [[unlikely]] {
    return note_and_free(block);
  }
  CALL_NEXT(free, block);
}

}  // namespace whyslow::agent
