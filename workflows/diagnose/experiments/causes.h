#pragma once

#include "workflows/build/builder.h"
#include "workflows/build/changes/changes.h"
#include "workflows/measure/measure.h"
#include "workflows/measure/settings/settings.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow::diagnose {

// Profiles the measured cases that changed, and then tests the edits behind each change by undoing them. `sources`
// has one entry for each case of the run, and `sides` is the base and then each head, or only the head. A signal during
// the experiments only ends them: the caller saves the run, and then ends by it.
void diagnose(Run& run, const std::vector<CaseSource>& sources, const std::vector<Workload>& workloads,
              const std::vector<revisions::BuiltSide>& sides, const Settings& settings, const RunFolderWriter& folder);

}  // namespace whyslow::diagnose
