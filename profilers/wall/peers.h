#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <set>

#include "profilers/wall/waits.h"

namespace whyslow::profilers {

// Finds out who is at the other end of the sockets that a blocked thread waits on.
class Peers {
 public:
  // `own` are the threads that are profiled with the waiter. `partners` are a client's servers, or a server's clients.
  Peer of(const BlockedCall& call, const Task& waiter, const std::map<pid_t, Task>& own,
          const std::set<pid_t>& partners);
  void forget(pid_t tid) { latest_.erase(tid); }

 private:
  void survey(const std::map<pid_t, Task>& own, const std::set<pid_t>& partners);

  struct Answer {
    Peer peer = Peer::none;
    std::uint64_t awaited = 0;  // The call's first argument.
    std::uint64_t good_until = 0;
  };
  absl::flat_hash_map<pid_t, Answer> latest_;          // By thread.
  absl::flat_hash_map<std::uint64_t, Peer> by_inode_;  // As of the last survey.
  std::uint64_t next_survey_ = 0;
};

}  // namespace whyslow::profilers
