#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <vector>

#include "profilers/wall/waits.h"

namespace whyslow::profilers {

// Finds out which threads are at the other end of the pipe that a blocked thread waits on.
class Pipes {
 public:
  using End = std::pair<std::uint64_t, bool>;  // The pipe's inode, and whether this end writes.

  // Of a call whose state is `pipe`. Its inode is 0 for a message queue.
  static End awaited_end(const BlockedCall& call, const Task& waiter);
  // The threads that last used that end, or else those that alone can. Empty when unknown.
  std::vector<pid_t> threads_at(End end, pid_t waiter, const std::map<pid_t, Task>& tasks, const agent::Ring& ring);

 private:
  void survey(const std::map<pid_t, Task>& tasks);

  struct Holder {
    pid_t pid;
    int descriptor;
    bool has_threads;
  };
  absl::flat_hash_map<End, std::vector<Holder>> holders_;  // As of the last survey.
  std::uint64_t next_survey_ = 0;
};

}  // namespace whyslow::profilers
