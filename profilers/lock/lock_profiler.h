#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "profilers/recording/capture_builder.h"

namespace whyslow::profilers {

// Turns the agent's records of waits and releases into waiters' and holders' stacks for each lock.
class LockProfiler {
 public:
  // The part of a wait before `start` does not count.
  LockProfiler(Target& target, std::uint64_t start);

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
  std::uint64_t start_;
  std::vector<Lock> locks_;
  absl::flat_hash_map<std::pair<pid_t, std::uint64_t>, std::size_t> by_address_;
  absl::flat_hash_map<StackId, std::size_t> by_first_stack_;
};

}  // namespace whyslow::profilers
