#pragma once

#include <set>
#include <vector>

#include "profilers/recording/request.h"

namespace whyslow::profilers {

// Groups kinds into runs. Kinds share a run only where one does not distort the other.
std::vector<std::set<ProfileKind>> runs_for(const std::set<ProfileKind>& kinds, Backend backend);

// Runs the command once, under the best backend that the request and the machine allow, or under its runtime's own
// profiler. `request.kinds` is one group of runs_for. Throws Failure when the backend or event that was asked for
// cannot work here.
Recording record(const Request& request);

// The files that the command's processes map as code, from one run that is cut short after `patience`.
std::vector<fs::path> mapped_code(const launch::Command& command, std::chrono::nanoseconds patience);

}  // namespace whyslow::profilers
