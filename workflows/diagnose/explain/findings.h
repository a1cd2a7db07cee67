#pragma once

#include <optional>
#include <vector>

#include "workflows/diagnose/explain/mechanism.h"

namespace whyslow::explain {

// A place with its mechanism, call path and hot lines, and without an edit or a share.
Finding describe_place(const Breakdown& breakdown, const Place& place, const Usage& usage);

// The same for each, with the most suspect edit of its function. Shares are parts of `whole_change`. A place is
// left out where the profiles cannot tell that the cost is its own.
std::vector<Finding> write_findings(const Breakdown& breakdown, const std::vector<Place>& places, double whole_change,
                                    const Usage& usage);

}  // namespace whyslow::explain
