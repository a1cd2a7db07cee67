#pragma once

#include <atomic>
#include <cstdint>

#include "profilers/agent/agent.h"

// Timing a wait for a lock, and telling its holder that somebody waits.
namespace whyslow::agent {

struct Contention {
  std::atomic<std::uint32_t> waiters;
  std::atomic<const volatile void*> lock;
  std::atomic<std::uint64_t> since;      // Waiting before this time is charged to earlier holders.
  std::atomic<std::uint64_t> retake_ns;  // How long a signaller kept this mutex from the thread that it woke.
};

inline constexpr int kContentionBits = 9;
inline constinit Contention contentions[1 << kContentionBits]{};

inline Contention& contention_of(const volatile void* lock) {
  return contentions[hash_of_address<kContentionBits>(reinterpret_cast<std::uint64_t>(lock))];
}

// A thread that is woken from a condition variable retakes its mutex inside libc, unseen. But it must wait for as long
// as the signaller goes on holding that mutex, so the signaller times it.
struct Sleepers {
  std::atomic<std::uint32_t> count;
  std::atomic<const void*> mutex;
};
inline constinit Sleepers sleepers[1 << kContentionBits]{};

inline Sleepers& sleepers_on(const void* condition) {
  return sleepers[hash_of_address<kContentionBits>(reinterpret_cast<std::uint64_t>(condition))];
}

struct Wakening {
  const void* mutex;  // Null again once this thread locks or unlocks it.
  std::uint64_t time;
};
inline constinit thread_local Wakening wakening{};

inline void note_signal(const void* condition) {
  const Sleepers& asleep = sleepers_on(condition);
  if (asleep.count.load(std::memory_order_relaxed) == 0) return;
  const void* mutex = asleep.mutex.load(std::memory_order_relaxed);
  if (wakening.mutex != mutex) wakening = {mutex, read_clock()};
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
