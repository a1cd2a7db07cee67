// what: work runs on a 4 KB coroutine stack between guard pages, and on a thread with the smallest stack allowed
// build: g++ -std=c++17 -O2 -g -pthread {src} -o {out} -Wl,-z,now
// kind: cpu
// expect: fiber_work 0.67
// expect: thread_work 0.33
// root: entry_of_
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <climits>
#include <cstdio>
#include <ctime>

#include "spin.h"

static ucontext_t scheduler, fiber;
static int steps = 0;

[[gnu::noipa]] void fiber_work() { spin(0.02); }
[[gnu::noipa]] void thread_work() { spin(0.2); }

static void entry_of_fiber() {
  for (; steps < 20; ++steps) {
    fiber_work();
    swapcontext(&fiber, &scheduler);
  }
}

static void* entry_of_thread(void*) {
  thread_work();
  return nullptr;
}

int main() {
  constexpr size_t page = 4096, guard = 16 * page;
  char* area = static_cast<char*>(mmap(nullptr, guard + page + guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(area + guard, page, PROT_READ | PROT_WRITE);
  getcontext(&fiber);
  fiber.uc_stack = {area + guard, 0, page};
  fiber.uc_link = &scheduler;
  makecontext(&fiber, entry_of_fiber, 0);
  while (steps < 20) swapcontext(&scheduler, &fiber);

  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
  pthread_t thread;
  const bool ok = pthread_create(&thread, &small, entry_of_thread, nullptr) == 0 && pthread_join(thread, nullptr) == 0;
  std::puts(ok ? "ok" : "the thread did not fit its stack");
  return ok ? 0 : 1;
}
