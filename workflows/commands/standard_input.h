#pragma once

#include <optional>
#include <vector>

#include "support/temporary_folder.h"
#include "workflows/measure/settings/settings.h"
#include "workflows/measure/workloads.h"

namespace whyslow::commands {

// Gives every run the same standard input: that of --input, or else whyslow's own.
class StandardInput {
 public:
  // Makes each benchmark's input a file that can be read again and again. Throws Failure where it cannot be read.
  explicit StandardInput(Settings& settings);

  // Whether text waits in a pipe to whyslow, and a benchmark without an input reads its own. A pipe that no benchmark
  // wants is left alone, since it may hold the rest of a script.
  static bool is_pipe_wanted(const std::vector<Workload>& workloads);
  void give_pipe_to(std::vector<Workload>& workloads);

 private:
  fs::path copy_of(int descriptor, const std::string& name);

  std::optional<TemporaryFolder> copies_;
  int copied_ = 0;
};

bool text_waits_in_pipe();

}  // namespace whyslow::commands
