#pragma once

#include <optional>
#include <vector>

#include "profilers/jvm/thread_trace.h"

// From the events of each thread to its life and its waits.
namespace whyslow::jvm {

struct VirtualSleep {
  double due = 0;
  double end = 0;
  StackId stack{};
};

// What the events say of a thread, beyond what Thread keeps.
struct ThreadEvidence {
  std::optional<double> started;
  std::optional<double> ended;
  std::optional<Wait> last_dumped_wait;  // It starts at the time of its dump.
  bool was_dumped_idle = false;
  bool is_virtual = false;       // One entry stands for all virtual threads.
  bool is_of_scheduler = false;  // Of virtual threads: a carrier, or since JDK 25 its timer.
  std::vector<VirtualSleep> virtual_sleeps;
};

// The state of a thread in this native method, if the method does little but wait.
std::optional<Wait::State> state_in_native(std::string_view method);

bool is_file_call(std::string_view native_method);

// Of a thread that was found to be blocked in any other.
inline Wait::State state_when_blocked(std::string_view native_method) {
  return is_file_call(native_method) ? Wait::State::file : Wait::State::other;
}

// What was used in the interval, by linear interpolation.
double cpu_used(const std::vector<CpuReading>& readings, Interval within);

// Sorts the threads' lists, and fills in what no event says. `evidence` has an entry for each thread. A thread that did
// nothing, or that is one of the JVM's helpers, is left empty.
void complete_threads(Trace& trace, const std::vector<ThreadEvidence>& evidence, double sampling_period_ns);

}  // namespace whyslow::jvm
