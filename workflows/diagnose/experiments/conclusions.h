#pragma once

#include "workflows/diagnose/experiments/experiments.h"

namespace whyslow::diagnose {

// Replaces what the profiles suggested by what the search showed, as far as it got.
void conclude(const EditSearch& search, const Experiments& experiments, const Edits& edits, Explanation& explanation);

}  // namespace whyslow::diagnose
