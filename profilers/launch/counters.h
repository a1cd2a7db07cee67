#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "support/descriptor.h"

namespace whyslow::launch {

// Leaves errno set when it fails.
Descriptor open_perf_event(const perf_event_attr& attributes, pid_t pid, int cpu);

// Counts a hardware event in user mode, from the exec of a held process on, with its threads and children.
class HardwareCounter {
 public:
  HardwareCounter() = default;
  HardwareCounter(perf_hw_id event, pid_t pid);
  // Empty where the machine has no such counter or refuses it.
  std::optional<double> read() const;

 private:
  std::vector<Descriptor> events_;  // One for each kind of core.
};

}  // namespace whyslow::launch
