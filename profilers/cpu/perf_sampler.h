#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include <vector>

#include "profilers/cpu/perf_source.h"
#include "profilers/recording/running_sample.h"
#include "profilers/recording/tasks.h"

namespace whyslow::profilers {

// Samples a process, and its threads and children, through perf_event.
class PerfSampler {
 public:
  explicit PerfSampler(Target& target) : target_(target) {}

  // These return 0, or the errno of the refusal.
  int attach(const perf_event_attr& event, pid_t held) { return source_.attach_held(event, held); }
  int attach(const perf_event_attr& event, Tasks& running);
  // Handles the records up to `time`, in time order across the CPUs.
  void drain(std::uint64_t time, const RunningSampleHandler& handle);
  std::uint64_t lost_samples() const { return lost_; }
  double counted() const { return source_.counted(); }

 private:
  class Fields;
  void read_record(std::string_view record, const RunningSampleHandler& handle);
  void read_sample(Fields fields, bool in_kernel, const RunningSampleHandler& handle);
  const Observation& observe(pid_t pid, pid_t tid, std::uint64_t time, Fields fields);
  void read_mapping(Fields fields);
  void read_task_change(Fields fields, bool started);

  struct Process {
    unwind::AddressSpace space;
    absl::flat_hash_set<pid_t> threads;
    std::uint64_t next_refresh = 0;  // Samples before this time cannot learn more from reading the mappings.
  };
  Target& target_;
  PerfSource source_;
  absl::node_hash_map<pid_t, Process> processes_;
  std::vector<unwind::Location> kernel_frames_;
  std::uint64_t lost_ = 0;
};

}  // namespace whyslow::profilers
