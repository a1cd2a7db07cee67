#pragma once

#include <sys/types.h>

#include <span>
#include <vector>

#include "profilers/wall/waits.h"

namespace whyslow::profilers {

struct ThreadNow {
  pid_t pid = 0, tid = 0, parent_pid = 0;
  Wait wait;
  pid_t waker = 0;
};

// Shares one instant among the threads that hold the benchmark up; the shares sum to 1. It starts at the main thread
// and follows what each thread waits for. `threads` is sorted by tid.
std::vector<double> share_instant(std::span<const ThreadNow> threads, pid_t main_thread);

}  // namespace whyslow::profilers
