#pragma once

#include "workflows/measure/harness/harness.h"

namespace whyslow::harness {

// Any program on a JVM. It is scored like other programs, and profiled by Flight Recorder.
std::unique_ptr<Harness> make_java();

// The jars and class files on the command's class path. Empty where they may not be all of its code.
std::vector<fs::path> java_code_files(const launch::Command& command);

// JMH lists its forks' arguments with those that came from the environment, whose values no result may hold.
void hide_inherited_jvm_arguments(ScoredRun& run);

// Keys of ScoredRun::usage: two totals of one process, and bytes for each operation.
inline constexpr const char* kCollectionsUsage = "gc_count";
inline constexpr const char* kPauseUsage = "gc_pause";
inline constexpr const char* kAllocationUsage = "allocated_bytes";

}  // namespace whyslow::harness
