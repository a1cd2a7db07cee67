#pragma once

#include "profilers/jvm/decisions.h"
#include "profilers/jvm/java_command.h"
#include "profilers/recording/request.h"

namespace whyslow::jvm {

struct JavaRecording : profilers::Recording {
  Decisions decisions;
  bool found_jvm = false;  // Otherwise the captures are unavailable.
};

// Runs a command for which runs_java is true once, under Flight Recorder, which serves all kinds together. The profiles
// of several JVMs are added up; if some are forks of JMH, only those count. `timed_ns` is the elapsed time that the
// profiles cover.
JavaRecording record(const profilers::Request& request, double expected_ns = 0);

// Runs JMH for one fork. The request's servers are in kTimedPhase from its first measurement iteration on, which JMH
// announces in the command's output file.
launch::Outcome run_jmh_beside_servers(const profilers::Request& request, const launch::Command& command);

}  // namespace whyslow::jvm
