#pragma once

#include "workflows/measure/harness/harness.h"

namespace whyslow {

// Runs the harness once, and gives the instructions for each operation as the only score. They are counted by the
// processor, or else by valgrind. Throws Failure where neither can, or where the amount of work is not known.
harness::ScoredRun score_by_instructions(harness::Harness& harness, harness::Invocation invocation);

}  // namespace whyslow
