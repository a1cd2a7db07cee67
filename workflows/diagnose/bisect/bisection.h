#pragma once

#include "workflows/measure/settings/settings.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow::bisect {

// Fills `run` with the culprits, each measured against its parent and explained; or, where there is none, with the
// comparison of the two ends.
Run find_culprits(const Settings& settings, const Result& header, const RunFolderWriter& folder);

}  // namespace whyslow::bisect
