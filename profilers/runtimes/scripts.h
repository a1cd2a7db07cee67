#pragma once

#include <vector>

#include "profilers/runtimes/runtimes.h"

namespace whyslow::runtimes {

// Puts the functions of scripts in place of their interpreters' frames. The samples stay those of whyslow's own
// profilers, with their weights, states and phases, and with the native code that a script calls.
class Scripts {
 public:
  explicit Scripts(const profilers::Request& request);

  void prepare(launch::Command& command);
  void see(const profilers::AgentRecord& record);
  bool needs_timer(pid_t pid) const;
  // The value of label::script for a sample; empty for one of native code.
  std::string label_for(const Moment& moment);
  // Takes those labels out again.
  void add_stacks(Captures& captures);
  // In place of that: the scripts that were seen running.
  std::set<fs::path> source_files();

 private:
  std::vector<Interpreter*> finish_used_interpreters();

  std::vector<std::unique_ptr<Interpreter>> interpreters_;
  std::vector<bool> has_samples_;
  bool started_it_ = false;  // Otherwise the process was already running.
};

}  // namespace whyslow::runtimes
