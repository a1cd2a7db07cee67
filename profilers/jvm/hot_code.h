#pragma once

#include <absl/container/flat_hash_map.h>

#include "profilers/jvm/decisions.h"
#include "profilers/jvm/thread_trace.h"

namespace whyslow::jvm {

// The tier of the sampled methods, and the inlining of their calls. A good decision is always listed, because it may
// leave nothing to sample. A bad one is listed only where it holds time.
Decisions decisions_in(const Trace& trace, const absl::flat_hash_map<StackId, double>& sampled_cpu);

}  // namespace whyslow::jvm
