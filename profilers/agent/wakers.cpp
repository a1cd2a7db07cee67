// Notes which thread signals each condition variable and semaphore, so that whyslow knows whom a waiter waits for.

#include <pthread.h>
#include <semaphore.h>

#include "profilers/agent/agent.h"
#include "profilers/agent/contention.h"
#include "profilers/agent/python_tracebacks.h"

namespace whyslow::agent {
namespace {

void note_waker(const void* object) {
  if (!process.settings.wakers) return;
  const auto address = reinterpret_cast<std::uint64_t>(object);
  Waker& waker = process.ring->wakers[hash_of_address<kWakerBits>(address)];
  waker.address_bits.store(static_cast<std::uint32_t>(address), std::memory_order_relaxed);
  waker.tid.store(own_tid(), std::memory_order_relaxed);
}

}  // namespace

WRAP(int, pthread_cond_signal, (pthread_cond_t * condition)) {
  note_waker(condition);
  emit_traceback_after_wait();
  note_signal(condition);
  return NEXT(pthread_cond_signal)(condition);
}

WRAP(int, pthread_cond_broadcast, (pthread_cond_t * condition)) {
  note_waker(condition);
  note_signal(condition);
  return NEXT(pthread_cond_broadcast)(condition);
}

WRAP(int, sem_post, (sem_t * semaphore)) {
  note_waker(semaphore);
  return release_lock(semaphore, LockType::semaphore, [=] { return NEXT(sem_post)(semaphore); });
}

}  // namespace whyslow::agent
