#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "collectors/profile/profile.h"

namespace whyslow::jvm {

// One thread in the text that jstack prints, which is also that of the event jdk.ThreadDump.
struct DumpedThread {
  std::string_view name;
  std::uint64_t java_id = 0;  // 0 for the JVM's own threads.
  std::string_view system_id;
  double cpu_ns = 0;
  std::string_view state;                // "RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING"
  std::string_view waits_on;             // The class of the monitor, or of what it is parked on.
  std::vector<std::string_view> frames;  // Innermost first: "Main.sum(Main.java:4)".
};

std::vector<DumpedThread> parse_thread_dump(std::string_view text);

// With the names that the recording's own stacks have.
StackId dumped_stack(const DumpedThread& thread, Profile& stacks);

}  // namespace whyslow::jvm
