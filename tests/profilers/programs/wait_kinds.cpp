// what: the main thread waits for one thing after another, while one helper sleeps
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out}
// kind: wall
// expect: [sleep] 0.5
// expect: [pipe] 0.08
// expect: [socket] 0.08
// expect: [lock] 0.08
// expect: [condition] 0.08
// expect: [join] 0.08
// expect: [child] 0.08
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "spin.h"

[[gnu::noipa]] void helper_pause() { usleep(80000); }

[[gnu::noipa]] bool read_after_pause(const int* ends) {
  const std::jthread helper([&] {
    helper_pause();
    if (write(ends[1], "x", 1) != 1) _exit(1);
  });
  char byte = 0;
  return read(ends[0], &byte, 1) == 1;
}

[[gnu::noipa]] void wait_for_lock_and_condition() {
  std::mutex lock;
  std::condition_variable changed;
  std::atomic<int> stage = 0;
  const std::jthread helper([&] {
    {
      const std::lock_guard held(lock);
      stage = 1;
      helper_pause();
    }
    helper_pause();
    const std::lock_guard held(lock);
    stage = 2;
    changed.notify_one();
  });
  while (stage == 0) std::this_thread::yield();
  std::unique_lock held(lock);
  changed.wait(held, [&] { return stage == 2; });
}

int main() {
  int pipe_ends[2], socket_ends[2];
  bool ok = pipe(pipe_ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, socket_ends) == 0;
  ok = ok && read_after_pause(pipe_ends) && read_after_pause(socket_ends);
  wait_for_lock_and_condition();
  std::thread(helper_pause).join();
  if (fork() == 0) {
    helper_pause();
    _exit(0);
  }
  return report(ok && wait(nullptr) > 0);
}
