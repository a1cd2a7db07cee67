#pragma once

#include <vector>

#include "workflows/diagnose/explain/breakdown.h"
#include "workflows/diagnose/explain/explain.h"

namespace whyslow::explain {

// One for each edit, by its index. Where experiments follow, a wrong order costs a build and not the answer.
std::vector<Suspect> weigh_suspects(const Breakdown& breakdown);

// The function that holds the edit, or else the one that uses it and changed most. `none` where there is neither.
FunctionId function_of_edit(const Breakdown& breakdown, size_t edit);

}  // namespace whyslow::explain
