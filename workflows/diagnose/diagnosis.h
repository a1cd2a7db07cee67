#pragma once

#include "workflows/diagnose/profiles/allocation_counts.h"

// The stages after measuring. Each returns a value of its own, and assemble_run() joins those for the report.
namespace whyslow {

// Profiles the cases that changed, and then tests their suspects by experiment.
ProfiledCases diagnose_cases(const Measurement& measurement, const std::vector<revisions::BuiltSide>& sides,
                             const Settings& settings, const std::string& invocation, const RunFolderWriter& folder);

// `header` is a result without cases.
Run assemble_run(Result header, const Measurement& measurement, ProfiledCases&& profiled = {},
                 const AllocationCounts& allocations = {});

}  // namespace whyslow
