#pragma once

#include <cstdint>
#include <vector>

#include "profilers/jvm/thread_trace.h"

// Shares the time that threads ran among stacks. The sampler alone cannot: it drops the samples that fall into the
// JVM's own code, which may be nearly all of a program that copies arrays.
namespace whyslow::jvm {

struct Costs {
  double wall = 0;
  double elapsed = 0;
  double held = 0;
};

// Evidence of where a thread ran. `rates` is what a nanosecond of the thread cost at that instant.
struct Clue {
  std::uint32_t thread = kNoThread;
  StackId stack{};
  double weight = 0;  // Ticks in Java and at safepoints, nanoseconds in native code.
  Costs rates;
};

// Of one thread, or of several that lived too briefly to be sampled alone.
struct RunningTime {
  Costs total;
  double cpu = 0;
  std::vector<Clue> in_java;
  std::vector<Clue> in_native;
  std::vector<Clue> at_safepoint;
};

struct Piece {
  enum class Kind { sampled, kernel, kernel_without_cpu, unsampled };
  std::uint32_t thread = kNoThread;  // Unknown where there is no clue at all.
  StackId stack{};
  Kind kind = Kind::sampled;
  Costs costs;
  double cpu = 0;
};

// The pieces add up to the total. `tick_ns` is the CPU time that one sample stands for. Adds stacks to the trace.
std::vector<Piece> share_running_time(Trace& trace, const RunningTime& running, double tick_ns);

// The part of the time that the thread was runnable in which it had a CPU.
double cpu_ratio(const Trace& trace, const Thread& thread, Interval within);

}  // namespace whyslow::jvm
