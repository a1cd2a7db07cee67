#pragma once

#include "support/temporary_folder.h"
#include "workflows/measure/harness/harness.h"

namespace whyslow::harness {

// `go test` and `cargo bench` build programs and then run them, through a wrapper if they are given one. This wrapper
// only notes how each was to be run, so that the runs that count need no build tool.
class HandOver {
 public:
  HandOver();

  // For `sh SCRIPT PROGRAM ARGUMENTS...`.
  fs::path script() const { return folder_ / "hand-over"; }
  // Runs the build tool, and gives each program's words, folder and environment. Throws Failure (benchmark_failed).
  std::vector<launch::Command> run(launch::Command tool) const;

 private:
  TemporaryFolder folder_;
};

// The program, with the logs, limits and variables of one run.
launch::Command command_of_program(const launch::Command& program, const Invocation& invocation);

}  // namespace whyslow::harness
