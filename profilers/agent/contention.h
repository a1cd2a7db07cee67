#pragma once

#include <atomic>
#include <cstdint>

#include "profilers/agent/agent.h"

// Timing a wait for a lock, and telling its holder that somebody waits.
namespace whyslow::agent {

// A thread that is woken from a condition variable retakes its mutex inside libc, unseen. So from the signal until it
// is back, those who hold the mutex time how long they keep it waiting.
struct Sleepers {
  std::atomic<std::uint32_t> count, woken;  // The second are among the first.
  std::atomic<const void*> mutex;
  std::atomic<std::uint64_t> since;      // When the mutex last changed hands, or the signal if that is later.
  std::atomic<std::uint64_t> waited_ns;  // Of all that are woken, so far.
};

struct Contention {
  std::atomic<std::uint32_t> waiters;
  std::atomic<const volatile void*> lock;
  std::atomic<std::uint64_t> since;  // Waiting before this time is charged to earlier holders.
  std::atomic<Sleepers*> signalled;  // While some of them may be on their way to this mutex.
};

inline constexpr int kContentionBits = 9;
inline constinit Contention contentions[1 << kContentionBits]{};
inline constinit Sleepers sleepers[1 << kContentionBits]{};

inline Contention& contention_of(const volatile void* lock) {
  return contentions[hash_of_address<kContentionBits>(reinterpret_cast<std::uint64_t>(lock))];
}

inline Sleepers& sleepers_on(const void* condition) {
  return sleepers[hash_of_address<kContentionBits>(reinterpret_cast<std::uint64_t>(condition))];
}

inline void note_signal(const void* condition, bool wakes_all) {
  Sleepers& asleep = sleepers_on(condition);
  const std::uint32_t count = asleep.count, woken = asleep.woken;
  if (woken >= count) return;
  if (woken == 0) asleep.since.store(read_clock(), std::memory_order_relaxed);
  asleep.woken.store(wakes_all ? count : woken + 1, std::memory_order_relaxed);
  contention_of(asleep.mutex).signalled.store(&asleep, std::memory_order_release);
}

std::uint64_t begin_wait(const volatile void* lock);
void end_wait(const volatile void* lock, LockType type, std::uint64_t start);
// The waiting that the lock's holder caused since it took over.
std::uint64_t waiting_caused(const volatile void* lock);
void sample_wait(RecordKind kind, const volatile void* lock, LockType type, std::uint64_t waited_ns);

template <typename Acquire>
[[gnu::noinline]] auto wait_for_lock(const volatile void* lock, LockType type, Acquire acquire) {
  if (!process.settings.locks) return acquire();
  const std::uint64_t start = begin_wait(lock);
  const auto result = acquire();
  end_wait(lock, type, start);
  return result;
}

inline bool has_waiters(const volatile void* lock) {
  return contention_of(lock).waiters.load(std::memory_order_relaxed) != 0;
}

template <typename Release>
[[gnu::noinline]] auto release_to_waiters(const volatile void* lock, LockType type, Release release) {
  const std::uint64_t caused = waiting_caused(lock);
  const auto result = release();
  sample_wait(RecordKind::lock_held, lock, type, caused);  // Afterwards, to keep the critical section short.
  return result;
}

template <typename Release>
[[gnu::always_inline]] inline auto release_lock(const volatile void* lock, LockType type, Release release) {
  if (has_waiters(lock)) [[unlikely]] {
    return release_to_waiters(lock, type, release);
  }
  return release();
}

}  // namespace whyslow::agent
