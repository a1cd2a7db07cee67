#pragma once

#include "workflows/build/changes/changes.h"
#include "workflows/diagnose/explain/costs.h"

namespace whyslow::explain {

// Functions that one side's profile cannot tell apart count as one on both sides. This leads from each of their plain
// names to the one that they share: that of the only edited one, or else a list of them.
std::map<std::string, std::string> shared_names(const BothSides<Observed>& sides, const changes::Changes& changes);

}  // namespace whyslow::explain
