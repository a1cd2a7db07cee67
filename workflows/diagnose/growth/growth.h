#pragma once

#include <vector>

#include "workflows/store/run_folder/run.h"

namespace whyslow::growth {

// For each numeric parameter with three or more values: how the time and the memory of the whole grow with it on both
// sides, and those of the hot functions where the run has profiles. Pure.
std::vector<Growth> fit_growth(const Run& run);

}  // namespace whyslow::growth
