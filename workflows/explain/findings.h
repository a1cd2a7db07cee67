#pragma once

#include <string>
#include <vector>

#include "workflows/explain/mechanism.h"

namespace whyslow::explain {

// Each blame with its place, cause, hot lines and evidence. Shares are parts of `whole_change`.
std::vector<Finding> write_findings(const Inquiry& inquiry, const std::vector<Blame>& blames, double whole_change,
                                    const Usage& usage);

// "the compiler's flags changed: -O2 became -O1"; empty where they did not.
std::string flags_sentence(const changes::Changes& changes);

}  // namespace whyslow::explain
