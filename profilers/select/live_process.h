#pragma once

#include <sys/types.h>

#include "profilers/recording/request.h"

namespace whyslow::profilers {

// The kinds that can be taken of a running process: all four where its runtime has a profiler, and else cpu and wall.
std::set<ProfileKind> kinds_for_running(pid_t pid, const Request& request);

// Profiles a process that whyslow did not start, with its threads and children, until it ends, `duration` is over or
// whyslow is interrupted. `request.command` is not run. Throws Failure, with what would allow it, where it is refused.
Recording record_running(pid_t pid, const Request& request, std::optional<std::chrono::nanoseconds> duration);

}  // namespace whyslow::profilers
