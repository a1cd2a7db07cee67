#pragma once

#include "profilers/recording/request.h"

namespace whyslow::profilers {

// Runs the command under libprofiler for cpu, or on tcmalloc for alloc. `request.kinds` is one of the two.
// Throws Failure where gperftools is not installed.
Recording record_with_gperftools(const Request& request);

}  // namespace whyslow::profilers
