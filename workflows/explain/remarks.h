#pragma once

#include <string>
#include <vector>

#include "workflows/explain/inquiry.h"
#include "workflows/run_folder/finding.h"

namespace whyslow::explain {

// What the findings of a change in time leave unsaid: a change spread over everything, work that nobody waits for, and
// mechanisms that were ruled out.
std::vector<std::string> remarks_on_time(const Inquiry& inquiry, const std::vector<Finding>& findings);

}  // namespace whyslow::explain
