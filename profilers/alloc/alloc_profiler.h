#pragma once

#include "profilers/alloc/live_heap.h"
#include "profilers/recording/capture_builder.h"

namespace whyslow::profilers {

// Turns the agent's sampled allocations into bytes and counts by stack, which sum to its exact totals.
class AllocProfiler {
 public:
  // Counts from now on.
  AllocProfiler(Target& target, const agent::Ring& ring);

  // Takes every kind of record.
  void add(const AgentRecord& record);
  Capture finish();

 private:
  void add_allocation(const AgentRecord& record);

  CaptureBuilder builder_;
  const agent::Ring& ring_;
  std::array<double, 2> totals_before_;
  LiveHeap live_;
  std::vector<pid_t> exited_;
  bool lost_track_ = false;
};

}  // namespace whyslow::profilers
