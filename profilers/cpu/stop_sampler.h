#pragma once

#include "profilers/recording/running_sample.h"
#include "profilers/recording/tasks.h"

namespace whyslow::profilers {

// The last resort, for a program that neither the agent nor perf_event can reach: stops one running thread with
// ptrace for the moment that it takes to read its stack. False when the thread was not sampled.
bool sample_by_stopping(Target& target, Task& task, double used_ns, const RunningSampleHandler& handle);

}  // namespace whyslow::profilers
