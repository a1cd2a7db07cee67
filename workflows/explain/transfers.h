#pragma once

#include <vector>

#include "workflows/explain/suspects.h"

// Costs that show in one account and have their cause in another.
namespace whyslow::explain {

// A cost of this part of the whole change is large enough to be its cause.
inline constexpr double kMajor = 0.4;

// Corrects the suspects, which were found for each account alone. `real` are the accounts whose change is no noise.
void transfer_blame(const Inquiry& inquiry, const std::vector<size_t>& real, std::vector<Suspect>& suspects);

// Whether the same work, in thread time, holds the benchmark up for longer or shorter than before.
bool only_overlap_changed(const Inquiry& inquiry, const NodeFilter& nodes, double delta);

}  // namespace whyslow::explain
