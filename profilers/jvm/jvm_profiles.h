#pragma once

#include <functional>
#include <string_view>

#include "collectors/profile/capture.h"
#include "profilers/jvm/decisions.h"
#include "profilers/jvm/source_finder.h"
#include "profilers/jvm/thread_trace.h"

namespace whyslow::jvm {

struct JvmProfiles {
  Captures captures;  // Of all four kinds.
  Decisions decisions;
  bool is_jmh_fork = false;
  double elapsed_ns = 0;  // The total of the type `elapsed`.
};

// The phase at a time of the trace.
using PhaseAt = std::function<std::string_view(double)>;

// The costs of the benchmark's part of the trace.
JvmProfiles profiles_of(Trace trace, SourceFinder& sources, const PhaseAt& phase_at);

}  // namespace whyslow::jvm
