#pragma once

#include <span>

#include "workflows/store/run_folder/run.h"

namespace whyslow {

// Joins run folders that measured other cases of the same revisions. A shard that is absent or did not finish is listed
// in `missing_shards`, with a warning.
Run merge_runs(std::span<const fs::path> folders);

}  // namespace whyslow
