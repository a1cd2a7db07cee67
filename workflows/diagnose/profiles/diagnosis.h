#pragma once

#include <string_view>
#include <vector>

#include "workflows/build/builder.h"
#include "workflows/build/changes/changes.h"
#include "workflows/measure/measure.h"
#include "workflows/measure/settings/settings.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow {

inline constexpr std::string_view kChangesFile = "changes.json";

// Profiles the measured cases that have something to explain, and fills their captures, profiles and explanations.
// `sources` has one entry for each case of the run; `sides` is the base and then each head, or only the head. What
// differs between the sides is returned by head, and written to `folder`, so that `diff` can explain the run again.
std::map<std::size_t, changes::Changes> profile_cases(Run& run, const std::vector<CaseSource>& sources,
                                                      const std::vector<revisions::BuiltSide>& sides,
                                                      const Settings& settings, const RunFolderWriter& folder);

}  // namespace whyslow
