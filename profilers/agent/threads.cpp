#include "profilers/agent/threads.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <threads.h>

#include <algorithm>

#include "profilers/agent/agent.h"
#include "profilers/agent/emit.h"
#include "profilers/agent/signals.h"
#include "profilers/agent/timer.h"

extern "C" void* __libc_stack_end;

namespace whyslow::agent {
namespace {

// A thread's signal stack, which also carries its routine from the creator. It is large because the program's own
// handlers run on it if they ask for an alternate stack and the program has none.
struct ThreadBlock {
  char signal_stack[(256 << 10) - 64];
  void* routine;
  void* argument;
  std::size_t stack_bytes;
  bool timer_signal_blocked;
};

std::atomic<ThreadBlock*> spare_blocks[32];
pthread_key_t thread_end_key;

ThreadBlock* take_block() {
  for (auto& spare : spare_blocks) {
    if (spare.load(std::memory_order_relaxed) == nullptr) continue;
    if (ThreadBlock* block = spare.exchange(nullptr)) return block;
  }
  const KeepErrno keep;
  return static_cast<ThreadBlock*>(map_memory(sizeof(ThreadBlock), MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK));
}

void return_block(ThreadBlock* block) {
  for (auto& spare : spare_blocks) {
    if (ThreadBlock* none = nullptr; spare.compare_exchange_strong(none, block)) return;
  }
  unmap_memory(block, sizeof(ThreadBlock));
}

void start_sampling(ThreadBlock* block, bool resumed) {
  if (process.settings.timer_interval_ns == 0 || block == nullptr) return;
  enter_signal_stack(block->signal_stack, sizeof block->signal_stack, block->timer_signal_blocked);
  start_timer(resumed);
}

void end_thread(void* block) {
  emit_cpu_total();
  stop_timer();
  leave_signal_stack();
  return_allocation_totals();
  return_block(static_cast<ThreadBlock*>(block));
}

template <typename Result>
Result run_thread(void* start) {
  // libc's own frames lie just above this one, and its thread descriptor at the very top.
  constexpr std::uint64_t kEntryFramesBytes = 768;
  auto* block = static_cast<ThreadBlock*>(start);
  const std::uint64_t top = pthread_self();
  thread.stack_low = top - block->stack_bytes;
  thread.stack_high = std::min(top, reinterpret_cast<std::uint64_t>(__builtin_frame_address(0)) + kEntryFramesBytes);
  pthread_setspecific(thread_end_key, block);
  start_sampling(block, false);
  return reinterpret_cast<Result (*)(void*)>(block->routine)(block->argument);
}

std::size_t stack_size_for(const pthread_attr_t* attributes) {
  pthread_attr_t defaults;
  pthread_attr_init(&defaults);
  std::size_t bytes = 0;
  pthread_attr_getstacksize(attributes != nullptr ? attributes : &defaults, &bytes);
  return bytes;
}

// `create` takes a routine and its argument, and returns 0 when the thread has started.
template <typename Result, typename Create>
int create_thread(Result (*routine)(void*), void* argument, const pthread_attr_t* attributes, Create create) {
  start_process();
  ThreadBlock* block = process.ring != nullptr ? take_block() : nullptr;
  if (block == nullptr) return create(routine, argument);
  block->routine = reinterpret_cast<void*>(routine);
  block->argument = argument;
  block->stack_bytes = stack_size_for(attributes);
  block->timer_signal_blocked = program_blocks_timer_signal();
  const int error = create(run_thread<Result>, block);
  if (error != 0) return_block(block);
  return error;
}

}  // namespace

void start_main_thread() {
  constexpr rlim_t kGapBelowStack = 128 << 20;  // The least that the kernel keeps free of other mappings.
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  thread.stack_high = reinterpret_cast<std::uint64_t>(__libc_stack_end) + 16;
  thread.stack_low = thread.stack_high - std::min(limit.rlim_cur, kGapBelowStack);
  pthread_key_create(&thread_end_key, end_thread);
  if (process.settings.timer_interval_ns == 0) return;
  install_timer_handler();
  start_sampling(take_block(), true);
}

void restart_thread_after_fork() {
  forget_allocation_totals();  // They are the parent's.
  thread.random = 0;
  forget_timer();
  start_timer(false);
}

void forget_allocation_totals() {
  thread.totals = nullptr;
  thread.bytes_until_sample = 0;
}

void take_allocation_totals() {
  Ring& ring = *process.ring;
  thread.totals = &ring.totals[0];
  for (std::uint32_t number = 1; number < kTotalsCount; ++number) {
    std::atomic<bool>& taken = ring.totals[number].taken;
    if (taken.load(std::memory_order_relaxed) || taken.exchange(true, std::memory_order_acquire)) continue;
    thread.totals = &ring.totals[number];
    for (std::uint32_t used = 0; used < number && !ring.totals_in_use.compare_exchange_weak(used, number);) {
    }
    return;
  }
}

void return_allocation_totals() {
  if (thread.totals == nullptr || !process.settings.allocations) return;
  thread.totals->taken.store(false, std::memory_order_release);
  thread.totals = &process.ring->totals[0];
}

WRAP(int, pthread_create, (pthread_t * id, const pthread_attr_t* attributes, void* (*routine)(void*), void* argument)) {
  return create_thread(routine, argument, attributes,
                       [=](auto run, void* with) { return NEXT(pthread_create)(id, attributes, run, with); });
}

WRAP(int, thrd_create, (thrd_t * id, thrd_start_t routine, void* argument)) {
  return create_thread(routine, argument, nullptr,
                       [=](auto run, void* with) { return NEXT(thrd_create)(id, run, with); });
}

// A coroutine's stack may be carved from the thread's own, between guard pages that a plain copy would fault on.
WRAP(int, mprotect, (void* start, std::size_t bytes, int protection)) {
  const std::uint64_t end = reinterpret_cast<std::uint64_t>(start) + bytes;
  if ((protection & PROT_READ) == 0 && end > thread.stack_low && end < thread.stack_high) thread.stack_low = end;
  return NEXT(mprotect)(start, bytes, protection);
}

}  // namespace whyslow::agent
