#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "profilers/recording/capture_builder.h"

namespace whyslow::profilers {

// Turns the agent's records of waits and releases into waiters' and holders' stacks for each lock.
class LockProfiler {
 public:
  explicit LockProfiler(Target& target);

  void add(const AgentRecord& record);
  Capture finish();

 private:
  struct Lock {
    agent::LockType type;
    unwind::Location variable;
    double longest_wait_ns = 0;
  };
  std::size_t number_of(const AgentRecord& record, StackId stack);

  CaptureBuilder builder_;
  std::vector<Lock> locks_;
  absl::flat_hash_map<std::pair<pid_t, std::uint64_t>, std::size_t> by_address_;
  absl::flat_hash_map<StackId, std::size_t> by_first_stack_;
};

}  // namespace whyslow::profilers
