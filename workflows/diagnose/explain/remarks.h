#pragma once

#include <string>
#include <vector>

#include "model/finding.h"
#include "workflows/diagnose/explain/breakdown.h"

namespace whyslow::explain {

// What the findings of a change in time leave unsaid: that the profiles show no such change, other compiler flags,
// work that nobody waits for, and mechanisms that were ruled out.
std::vector<std::string> remarks_on_time(const Breakdown& breakdown, const std::vector<Finding>& findings,
                                         double change);

}  // namespace whyslow::explain
