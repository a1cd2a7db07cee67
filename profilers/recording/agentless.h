#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <set>
#include <string>

#include "profilers/recording/target.h"
#include "profilers/recording/tasks.h"

namespace whyslow::profilers {

// Watches the CPU time of processes that the agent could not enter, such as static programs.
class AgentlessWatch {
 public:
  // Returns false to be given the same time again, with the next.
  using Handler = std::function<bool(Task& task, double used_ns)>;

  // For threads that are running already: what they have used so far does not count.
  void skip_past(std::map<pid_t, Task>& tasks);
  // Calls `handle` for each such thread that has used more CPU time.
  void poll(std::map<pid_t, Task>& tasks, const Target& target, const Handler& handle);

  double used_ns() const { return used_ns_; }
  const std::set<std::string>& programs() const { return programs_; }

 private:
  struct Thread {
    std::uint64_t accounted_ns = 0;
    bool had_agent = false;
    bool confirmed = false;
    std::string program;    // Of a confirmed main thread.
    double counted_ns = 0;  // Its part of used_ns().
  };
  absl::flat_hash_map<pid_t, Thread> threads_;
  double used_ns_ = 0;
  std::set<std::string> programs_;
};

}  // namespace whyslow::profilers
