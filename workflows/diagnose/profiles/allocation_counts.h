#pragma once

#include "workflows/measure/measure.h"
#include "workflows/store/run_folder/run.h"

// Allocations of programs whose harness does not report them. They are counted in profiled runs of their own.
namespace whyslow {

// For each measured case whose profiles show more of them, or for every one with `of_all`: adds the counts to the
// sides' usage, and clear changes to the case.
void count_allocations(Run& run, const std::vector<CaseSource>& sources, bool of_all);

}  // namespace whyslow
