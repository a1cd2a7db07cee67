#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <vector>

#include "profilers/wall/waits.h"

namespace whyslow::profilers {

// Finds out which thread is at the other end of the pipe that a blocked thread waits on.
class Pipes {
 public:
  using End = std::pair<std::uint64_t, bool>;  // The pipe's inode, and whether this end writes.

  // Of a call whose state is `pipe`. Its inode is 0 for a message queue.
  static End awaited_end(const BlockedCall& call, const Task& waiter);
  // The thread that last used that end, or alone can. 0 where several processes hold it: most only inherited it.
  pid_t thread_at(End end, pid_t waiter, const std::map<pid_t, Task>& tasks, const agent::Ring& ring);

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
