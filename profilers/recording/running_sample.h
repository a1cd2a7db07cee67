#pragma once

#include <functional>
#include <span>

#include "profilers/recording/capture_builder.h"

namespace whyslow::profilers {

// A sample of a running thread, from any source.
struct RunningSample {
  const Observation& seen;
  double weight = 0;  // Nanoseconds or events. 0 where it only stands in for a thread that may get no other sample.
  double kernel_share = 0;
  std::span<const unwind::Location> kernel_frames;  // Innermost first.
};

using RunningSampleHandler = std::function<void(const RunningSample&)>;

// The sample's stack, and the same with the kernel below it.
struct RunningPlace {
  Sample user, kernel;
  double kernel_share = 0;

  void add(Profile& profile, std::size_t type, double value) const;
  Sample main() const { return kernel_share > 0.5 ? kernel : user; }
};

RunningPlace place_running(CaptureBuilder& builder, const RunningSample& sample);

}  // namespace whyslow::profilers
