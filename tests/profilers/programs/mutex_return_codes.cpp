// what: recursive, error-checking and robust mutexes keep their return codes, with and without contention
// build: g++ -std=c++17 -O2 -g -pthread {src} -o {out}
// kind: lock
// expect: wait_for_recursive 0.75
// expect: wait_for_checked 0.25
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <future>
#include <thread>

static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

[[gnu::noipa]] bool wait_for_recursive() {
  errno = EDOM;
  return pthread_mutex_lock(&recursive) == 0 && errno == EDOM && pthread_mutex_unlock(&recursive) == 0;
}

[[gnu::noipa]] bool wait_for_checked() {
  return pthread_mutex_unlock(&checked) == EPERM && pthread_mutex_lock(&checked) == 0 &&
         pthread_mutex_unlock(&checked) == 0;
}

static bool release_later(pthread_mutex_t& held, int milliseconds, bool (*waiter)()) {
  auto result = std::async(std::launch::async, waiter);
  usleep(milliseconds * 1000);
  return pthread_mutex_unlock(&held) == 0 && result.get();
}

// A robust mutex whose owner died is acquired by a call that returns an error.
static bool dead_owner_is_reported() {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_t robust;
  pthread_mutex_init(&robust, &attributes);
  std::thread([&robust] { pthread_mutex_lock(&robust); }).join();
  return pthread_mutex_lock(&robust) == EOWNERDEAD && pthread_mutex_consistent(&robust) == 0 &&
         pthread_mutex_unlock(&robust) == 0;
}

int main() {
  bool ok = pthread_mutex_lock(&recursive) == 0;
  ok &= pthread_mutex_lock(&recursive) == 0;
  ok &= pthread_mutex_unlock(&recursive) == 0 && release_later(recursive, 360, wait_for_recursive);
  ok &= pthread_mutex_unlock(&recursive) == EPERM;
  ok &= pthread_mutex_lock(&checked) == 0 && pthread_mutex_lock(&checked) == EDEADLK;
  ok &= pthread_mutex_trylock(&checked) == EBUSY && release_later(checked, 120, wait_for_checked);
  ok &= dead_owner_is_reported();
  std::puts(ok ? "ok" : "a return code or errno changed");
  return ok ? 0 : 1;
}
