#pragma once

#include "profilers/jvm/thread_trace.h"

namespace whyslow::jvm {

// The JIT compiler keeps no source position for the instruction that clears a new array, so its samples carry that of
// some other bytecode of the same compiled method. Each bytecode with as much time as the clearing may have taken is
// therefore in doubt. Its samples are marked, and cut back to the caller that it shares with the allocation.
void doubt_samples_of_clearing(Trace& trace);

}  // namespace whyslow::jvm
