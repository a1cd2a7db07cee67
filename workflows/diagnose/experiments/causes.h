#pragma once

#include "workflows/diagnose/profiles/profile_cases.h"

namespace whyslow::diagnose {

// Tests the edits behind each change by undoing them, and gives a new explanation of each case that it searched.
// `invocation` repeats the run. A signal only ends the experiments: the caller saves the run, and then ends by it.
std::map<std::size_t, Explanation> find_causes(const Measurement& measurement, const Profiling& profiling,
                                               const std::vector<revisions::BuiltSide>& sides, const Settings& settings,
                                               const std::string& invocation);

}  // namespace whyslow::diagnose
