#pragma once

#include <cstdint>
#include <vector>

#include "profilers/jvm/thread_trace.h"

// Splits the time that a thread ran among its stacks. Samples alone cannot: Flight Recorder drops those that fall into
// the JVM's own code, which may be nearly all of a program that copies arrays.
namespace whyslow::jvm {

struct WeightedSample {
  std::uint32_t thread = kNoThread;
  StackId stack{};
  double weight = 0;  // Nanoseconds in native code, and otherwise 1.
  Costs rates;        // What a nanosecond of the thread cost at that instant.
  double time = 0;
  bool is_in_doubt = false;
};

// Of one thread, or of several that lived too briefly to be sampled alone.
struct RunningTime {
  Costs total;
  double cpu = 0;
  double busy = 0;  // See Trace::busy. It cannot have run or waited for a processor for longer.
  std::vector<WeightedSample> in_java;
  std::vector<WeightedSample> in_native;
  std::vector<WeightedSample> at_safepoint;
};

struct StackCost {
  enum class Kind { sampled, kernel, unsampled, in_doubt, blocked };
  std::uint32_t thread = kNoThread;  // Unknown where the thread was never seen.
  StackId stack{};
  Kind kind = Kind::sampled;
  Costs costs;
  double cpu = 0;
};

// The costs add up to the total. `tick_ns` is the CPU time that one sample stands for. Adds stacks to the trace.
std::vector<StackCost> split_running_time(Trace& trace, const RunningTime& running, double tick_ns);

// The part of the time that the thread was runnable in which it had a CPU.
double cpu_ratio(const Trace& trace, const Thread& thread, Interval within);

}  // namespace whyslow::jvm
