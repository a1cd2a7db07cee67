#pragma once

#include <string>
#include <vector>

#include "workflows/build/builder.h"
#include "workflows/commands/options.h"
#include "workflows/commands/resume.h"
#include "workflows/commands/standard_input.h"
#include "workflows/measure/measure.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow::commands {

// The path that compare, diagnose and bisect share: construct, prepare(), measure(), finish().
struct Session {
  // Opens the run folder, and builds nothing yet.
  Session(const Arguments& arguments, Settings chosen);

  // Builds the sides, lists their cases and checks that they run different code. A failed build is written to
  // the run folder before its Failure is thrown.
  void prepare();
  // From its first verdict on, unfinished-run/result.json has the cases so far.
  Measurement measure();
  // Writes the run folder, prints the report and gives the exit status.
  ExitStatus finish(Run run);

  using Printer = std::string (*)(const Run&, const fs::path& folder);
  Printer printer;  // Chosen by --format.
  Settings settings;
  StandardInput input;
  EarlierRun earlier;  // With --resume. Opening the folder clears it from there.
  RunFolderWriter folder;
  Result header;                            // Without cases.
  std::vector<revisions::BuiltSide> sides;  // The base, then each head. With nothing to compare, only the head.
  std::vector<Workload> workloads;
  std::vector<std::string> unreadable;  // What profiles will lack, such as debug information.
  bool both_have_own_code = false;      // As in CodeCheck, for any head.

 private:
  void build_and_plan();
  void save_unfinished(const Measurement& measurement) const;

  std::vector<std::string> as_typed_;
  std::optional<Journal> journal_;
  std::vector<fs::path> loaded_code_;
  bool pipe_was_silent_ = false;
};

}  // namespace whyslow::commands
