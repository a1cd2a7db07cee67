#pragma once

#include <string_view>
#include <vector>

#include "workflows/build/builder.h"
#include "workflows/build/changes/changes.h"
#include "workflows/diagnose/profiles/profiled_runs.h"
#include "workflows/measure/measure.h"
#include "workflows/measure/settings/settings.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow {

inline constexpr std::string_view kChangesFile = "changes.json";

struct ProfiledCase {
  diagnosis::CaseProfiles profiles;
  Explanation explanation;
};
using ProfiledCases = std::map<std::size_t, ProfiledCase>;  // By index into Measurement::cases.

struct Profiling {
  ProfiledCases cases;                              // No finding is confirmed yet.
  std::map<std::size_t, changes::Changes> changes;  // What differs from the base, by head.
};

// Profiles the measured cases that have something to explain. `sides` is the base and then each head, or only the head.
// The changes are also written to `folder`, so that `diff` can explain the run again.
Profiling profile_cases(const Measurement& measurement, const std::vector<revisions::BuiltSide>& sides,
                        const Settings& settings, const RunFolderWriter& folder);

}  // namespace whyslow
