// Notes which thread signals each condition variable, semaphore and futex, and which uses each descriptor, so that
// whyslow knows whom a waiter waits for.

#include "profilers/agent/wakers.h"

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <threads.h>

#include "profilers/agent/agent.h"
#include "profilers/agent/contention.h"
#include "profilers/agent/python_tracebacks.h"

namespace whyslow::agent {
namespace {

void note_waker(std::uint64_t key) {
  if (!process.settings.wakers) return;
  Waker& waker = process.ring->wakers[hash_of_address<kWakerBits>(key)];
  waker.address_bits.store(static_cast<std::uint32_t>(key), std::memory_order_relaxed);
  waker.tid.store(own_tid(), std::memory_order_relaxed);
}

void note_waker(const void* object) { note_waker(reinterpret_cast<std::uint64_t>(object)); }

}  // namespace

// Only whyslow knows whether it is a pipe, and it needs no help with a process of one thread.
void note_user_of(int descriptor) {
  if (__libc_single_threaded == 0) note_waker(descriptor_key(process.pid, descriptor));
}

WRAP(int, pthread_cond_signal, (pthread_cond_t * condition)) {
  note_waker(condition);
  emit_traceback_after_wait();
  note_signal(condition, false);
  return NEXT(pthread_cond_signal)(condition);
}

WRAP(int, pthread_cond_broadcast, (pthread_cond_t * condition)) {
  note_waker(condition);
  note_signal(condition, true);
  return NEXT(pthread_cond_broadcast)(condition);
}

WRAP(int, cnd_signal, (cnd_t * condition)) {
  note_waker(condition);
  note_signal(condition, false);
  return NEXT(cnd_signal)(condition);
}

WRAP(int, cnd_broadcast, (cnd_t * condition)) {
  note_waker(condition);
  note_signal(condition, true);
  return NEXT(cnd_broadcast)(condition);
}

WRAP(int, sem_post, (sem_t * semaphore)) {
  note_waker(semaphore);
  return release_lock(semaphore, LockType::semaphore, [=] { return NEXT(sem_post)(semaphore); });
}

// Rust, Abseil and std::atomic::wait make their futex calls through this function.
WRAP(long, syscall, (long number, long a, long b, long c, long d, long e, long f)) {
  const auto call = [=] { return NEXT(syscall)(number, a, b, c, d, e, f); };
  if (number != SYS_futex) return call();
  const auto* word = reinterpret_cast<const void*>(a);
  const int operation = static_cast<int>(b) & FUTEX_CMD_MASK;
  if (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET || operation == FUTEX_LOCK_PI) {
    return wait_for_lock(word, LockType::futex, call);
  }
  note_waker(futex_key(a));
  return release_lock(word, LockType::futex, call);
}

WRAP(ssize_t, read, (int descriptor, void* bytes, std::size_t size)) {
  note_user_of(descriptor);
  return CALL_NEXT(read, descriptor, bytes, size);
}

}  // namespace whyslow::agent
