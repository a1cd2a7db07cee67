// what: each kind of lock is waited for equally long, and a future's wait is not contention
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out}
// kind: lock
// expect: wait_to_read 0.17
// expect: wait_to_write 0.17
// expect: wait_timed 0.17
// expect: wait_spinning 0.17
// expect: wait_for_permit 0.17
// expect: wait_on_atomic 0.17
// expect: wait_for_result 0
#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <future>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "spin.h"

using namespace std::chrono_literals;

static std::shared_mutex table_lock;
static std::timed_mutex timed_lock;
static pthread_spinlock_t spin_lock;
static sem_t permits;
static std::atomic<int> flag = 0;
static std::promise<bool> result;

[[gnu::noipa]] bool wait_to_read() { return std::shared_lock(table_lock).owns_lock(); }
[[gnu::noipa]] bool wait_to_write() { return std::unique_lock(table_lock).owns_lock(); }
[[gnu::noipa]] bool wait_timed() { return std::unique_lock(timed_lock, 60s).owns_lock(); }
[[gnu::noipa]] bool wait_spinning() { return pthread_spin_lock(&spin_lock) == 0; }
[[gnu::noipa]] bool wait_for_permit() { return sem_wait(&permits) == 0; }
[[gnu::noipa]] bool wait_on_atomic() {
  flag.wait(0);
  return flag == 1;
}
[[gnu::noipa]] bool wait_for_result() { return result.get_future().get(); }

static bool release_later(bool (*waiter)(), void (*release)()) {
  bool ok = false;
  std::thread thread([&] { ok = waiter(); });
  std::this_thread::sleep_for(200ms);
  release();
  thread.join();
  return ok;
}

int main() {
  table_lock.lock();
  bool ok = release_later(wait_to_read, [] { table_lock.unlock(); });
  table_lock.lock_shared();
  ok &= release_later(wait_to_write, [] { table_lock.unlock_shared(); });
  timed_lock.lock();
  ok &= release_later(wait_timed, [] { timed_lock.unlock(); });
  pthread_spin_init(&spin_lock, 0);
  pthread_spin_lock(&spin_lock);
  ok &= release_later(wait_spinning, [] { pthread_spin_unlock(&spin_lock); });
  sem_init(&permits, 0, 0);
  ok &= release_later(wait_for_permit, [] { sem_post(&permits); });
  ok &= release_later(wait_on_atomic, [] {
    flag = 1;
    flag.notify_one();
  });
  ok &= release_later(wait_for_result, [] { result.set_value(true); });
  return report(ok);
}
