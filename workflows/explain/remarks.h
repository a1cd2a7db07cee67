#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workflows/explain/blame.h"
#include "workflows/run_folder/finding.h"

namespace whyslow::explain {

// What the findings of a change in time leave unsaid: why a large part is unexplained, waits for a processor, work that
// nobody waits for, and mechanisms that were ruled out. `scored` is the change in the runs without a profiler.
std::vector<std::string> remarks_on_time(const Inquiry& inquiry, const std::vector<Finding>& findings,
                                         const std::vector<Blame>& blames, const std::optional<Estimate>& scored);

}  // namespace whyslow::explain
