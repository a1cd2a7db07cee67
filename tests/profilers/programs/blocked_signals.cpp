// what: a worker blocks every signal; its time must be seen, and no stray signal may wait for it
// build: g++ -std=c++17 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: masked_work 0.67
// expect: open_work 0.33
#include <csignal>
#include <cstdio>
#include <ctime>
#include <thread>

#include "spin.h"

[[gnu::noipa]] void masked_work() { spin(0.4); }
[[gnu::noipa]] void open_work() { spin(0.2); }

int main() {
  bool ok = false;
  std::thread worker([&ok] {
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, nullptr);
    masked_work();
    pthread_sigmask(SIG_SETMASK, nullptr, &mask);
    const timespec no_wait{};
    const bool stray = sigtimedwait(&all, nullptr, &no_wait) > 0;
    ok = !stray && sigismember(&mask, SIGPROF) && sigismember(&mask, SIGUSR1);
  });
  worker.join();
  open_work();
  std::puts(ok ? "ok" : "the mask was changed or a stray signal arrived");
  return ok ? 0 : 1;
}
