#pragma once

#include "profilers/recording/request.h"

namespace whyslow::jvm {

// Runs JMH for one fork. The request's servers are in kTimedPhase from its first measurement iteration on, which JMH
// announces in the command's output file.
launch::Outcome run_jmh_beside_servers(const profilers::Request& request, launch::Command command);

}  // namespace whyslow::jvm
