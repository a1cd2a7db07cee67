#pragma once

#include <sys/types.h>

#include <span>
#include <vector>

#include "profilers/wall/waits.h"

namespace whyslow::profilers {

struct ThreadNow {
  pid_t pid = 0, tid = 0, parent_pid = 0;
  Wait wait;
  pid_t waker = 0;  // Where it is known.
  // Of a server: it was there before the client, and has never been seen to wait for work.
  bool in_background = false;
};

// Shares one instant among the threads that hold the benchmark up; the shares sum to 1. It starts at the main thread
// and follows what each thread waits for. `threads` is sorted by tid. `guessed` gets the part of each share that comes
// from a wait whose waker is not known.
std::vector<double> share_instant(std::span<const ThreadNow> threads, pid_t main_thread,
                                  std::span<double> guessed = {});

// Shares an instant in which a client waits among the threads of its servers. The shares sum to 0 where none of them
// is at work, as while a message is on its way.
std::vector<double> share_instant_of_servers(std::span<const ThreadNow> threads);

// Whether the thread waits for something that a thread of the benchmark may have to do.
inline bool waits_for_benchmark(const Wait& wait) { return waits_for_others(wait.state) && wait.peer != Peer::unseen; }

}  // namespace whyslow::profilers
