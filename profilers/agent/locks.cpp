// The lock functions: each tries the lock first, and times the wait only when that fails.

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/single_threaded.h>
#include <threads.h>

#include <algorithm>

#include "profilers/agent/agent.h"
#include "profilers/agent/contention.h"

namespace whyslow::agent {
namespace {

bool try_semaphore(sem_t* semaphore) {
  const KeepErrno keep;
  pthread_testcancel();  // As the wait would.
  return sem_trywait(semaphore) == 0;
}

// For a mutex that is about to be released. Gives the waiting that this caused among threads woken from a condition.
std::uint64_t waiting_caused_after_signal(pthread_mutex_t* mutex) {
  constexpr std::uint64_t kWakingUpNs = 100'000;  // In less than this, the other thread may not have come to wait.
  Sleepers* asleep = contention_of(mutex).signalled;
  if (asleep == nullptr) return 0;
  const std::uint32_t woken = std::min<std::uint32_t>(asleep->woken, asleep->count);
  if (woken == 0) contention_of(mutex).signalled.store(nullptr, std::memory_order_relaxed);
  if (woken == 0 || asleep->mutex != mutex) return 0;
  const std::uint64_t now = read_clock(), since = asleep->since.load(std::memory_order_relaxed);
  asleep->since.store(now, std::memory_order_relaxed);
  // A thread that still waits for a processor has not marked the mutex as awaited.
  const int word = __atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED);
  if (now < since + kWakingUpNs || (word != 2 && (word & FUTEX_WAITERS) == 0)) return 0;
  asleep->waited_ns += woken * (now - since);
  return woken * (now - since);
}

[[gnu::noinline]] int unlock_awaited(pthread_mutex_t* mutex) {
  const std::uint64_t caused = waiting_caused_after_signal(mutex);
  const int result = release_lock(mutex, LockType::mutex, [=] { return NEXT(pthread_mutex_unlock)(mutex); });
  if (caused > 0) sample_wait(RecordKind::lock_held, mutex, LockType::mutex, caused);
  return result;
}

// Waiting on a condition variable is not contention, but it releases the mutex and retakes it.
template <typename Wait>
int wait_on_condition(const void* condition, void* any_mutex, Wait wait) {
  if (!process.settings.locks) return wait();
  auto* mutex = static_cast<pthread_mutex_t*>(any_mutex);
  if (const std::uint64_t caused =
          waiting_caused_after_signal(mutex) + (has_waiters(mutex) ? waiting_caused(mutex) : 0))
    sample_wait(RecordKind::lock_held, mutex, LockType::mutex, caused);
  Sleepers& asleep = sleepers_on(condition);
  asleep.mutex.store(mutex, std::memory_order_relaxed);
  // A signal that is sent without the mutex can count a thread that was just leaving.
  if (const std::uint32_t others = asleep.count++; asleep.woken > others) asleep.woken = others;
  int result = 0;
  pthread_cleanup_push([](void* of) { --static_cast<Sleepers*>(of)->count; }, &asleep);  // Also if it is cancelled.
  result = wait();
  pthread_cleanup_pop(1);
  const std::uint32_t woken = asleep.woken;
  if (woken == 0) return result;
  asleep.woken.store(woken - 1, std::memory_order_relaxed);
  if (woken > 1) asleep.since.store(read_clock(), std::memory_order_relaxed);
  if (const std::uint64_t all = asleep.waited_ns) {
    asleep.waited_ns.store(all - all / woken, std::memory_order_relaxed);
    sample_wait(RecordKind::lock_wait, mutex, LockType::mutex, all / woken);
  }
  return result;
}

}  // namespace

// Any answer but EBUSY is the one that the lock call would have given, such as EOWNERDEAD.
#define WRAP_LOCK(name, attempt, type, parameters, ...)                                  \
  WRAP(int, name, parameters) {                                                          \
    if (const int result = attempt(lock); result != EBUSY) [[likely]]                    \
      return result;                                                                     \
    return wait_for_lock(lock, LockType::type, [=] { return NEXT(name)(__VA_ARGS__); }); \
  }
// NOLINTBEGIN(bugprone-macro-parentheses): Lock is a type.
#define WRAP_TIMED_LOCKS(timed, clocked, attempt, type, Lock)                        \
  WRAP_LOCK(timed, attempt, type, (Lock * lock, const timespec* until), lock, until) \
  WRAP_LOCK(clocked, attempt, type, (Lock * lock, clockid_t clock, const timespec* until), lock, clock, until)
#define WRAP_UNLOCK(name, type, Lock)                                                 \
  WRAP(int, name, (Lock * lock)) {                                                    \
    return release_lock(lock, LockType::type, [=] { return CALL_NEXT(name, lock); }); \
  }
// NOLINTEND(bugprone-macro-parentheses)

WRAP(int, pthread_mutex_lock, (pthread_mutex_t * lock)) {
  // With one thread, libc locks without an atomic instruction, but trylock still uses one.
  if (__libc_single_threaded != 0 && lock->__data.__lock == 0) return CALL_NEXT(pthread_mutex_lock, lock);
  if (const int result = NEXT(pthread_mutex_trylock)(lock); result != EBUSY) [[likely]] {
    return result;
  }
  return wait_for_lock(lock, LockType::mutex, [=] { return NEXT(pthread_mutex_lock)(lock); });
}
WRAP_TIMED_LOCKS(pthread_mutex_timedlock, pthread_mutex_clocklock, pthread_mutex_trylock, mutex, pthread_mutex_t)
WRAP(int, pthread_mutex_unlock, (pthread_mutex_t * lock)) {
  if (has_waiters(lock) || contention_of(lock).signalled.load(std::memory_order_relaxed) != nullptr) [[unlikely]] {
    return unlock_awaited(lock);
  }
  return CALL_NEXT(pthread_mutex_unlock, lock);
}

WRAP_LOCK(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, rwlock, (pthread_rwlock_t * lock), lock)
WRAP_LOCK(pthread_rwlock_wrlock, pthread_rwlock_trywrlock, rwlock, (pthread_rwlock_t * lock), lock)
WRAP_TIMED_LOCKS(pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock, pthread_rwlock_tryrdlock, rwlock,
                 pthread_rwlock_t)
WRAP_TIMED_LOCKS(pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock, pthread_rwlock_trywrlock, rwlock,
                 pthread_rwlock_t)
WRAP_UNLOCK(pthread_rwlock_unlock, rwlock, pthread_rwlock_t)

WRAP_LOCK(pthread_spin_lock, pthread_spin_trylock, spinlock, (pthread_spinlock_t * lock), lock)
WRAP_UNLOCK(pthread_spin_unlock, spinlock, pthread_spinlock_t)

#define TRY_C11_MUTEX(lock) (mtx_trylock(lock) == thrd_success ? int{thrd_success} : EBUSY)
WRAP_LOCK(mtx_lock, TRY_C11_MUTEX, mutex, (mtx_t * lock), lock)
WRAP_LOCK(mtx_timedlock, TRY_C11_MUTEX, mutex, (mtx_t * lock, const timespec* until), lock, until)
// In glibc, C11's mutexes and condition variables are those of pthreads.
WRAP(int, mtx_unlock, (pthread_mutex_t * lock)) {
  return wrapped_pthread_mutex_unlock(lock) == 0 ? thrd_success : thrd_error;
}

#define TRY_SEMAPHORE(lock) (try_semaphore(lock) ? 0 : EBUSY)
WRAP_LOCK(sem_wait, TRY_SEMAPHORE, semaphore, (sem_t * lock), lock)
WRAP_TIMED_LOCKS(sem_timedwait, sem_clockwait, TRY_SEMAPHORE, semaphore, sem_t)

WRAP(int, pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t* mutex)) {
  return wait_on_condition(condition, mutex, [=] { return NEXT(pthread_cond_wait)(condition, mutex); });
}
WRAP(int, pthread_cond_timedwait, (pthread_cond_t * condition, pthread_mutex_t* mutex, const timespec* until)) {
  return wait_on_condition(condition, mutex, [=] { return NEXT(pthread_cond_timedwait)(condition, mutex, until); });
}
WRAP(int, pthread_cond_clockwait,
     (pthread_cond_t * condition, pthread_mutex_t* mutex, clockid_t clock, const timespec* until)) {
  return wait_on_condition(condition, mutex,
                           [=] { return NEXT(pthread_cond_clockwait)(condition, mutex, clock, until); });
}
WRAP(int, cnd_wait, (cnd_t * condition, mtx_t* mutex)) {
  return wait_on_condition(condition, mutex, [=] { return NEXT(cnd_wait)(condition, mutex); });
}
WRAP(int, cnd_timedwait, (cnd_t * condition, mtx_t* mutex, const timespec* until)) {
  return wait_on_condition(condition, mutex, [=] { return NEXT(cnd_timedwait)(condition, mutex, until); });
}

}  // namespace whyslow::agent
