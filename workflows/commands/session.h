#pragma once

#include <string>
#include <vector>

#include "workflows/commands/options.h"
#include "workflows/measure/measure.h"
#include "workflows/revisions/sides.h"
#include "workflows/run_folder/run.h"

namespace whyslow::commands {

// The path that compare, diagnose and bisect share: construct, prepare(), measure(), add to `run`, finish().
struct Session {
  // Opens the run folder, and builds nothing yet.
  Session(const Arguments& arguments, Settings chosen);

  // Builds the sides, lists their cases and checks that they run different code.
  void prepare();
  // Fills run.result.cases and `sources`.
  void measure();
  // Writes the run folder, prints the report and gives the exit status.
  ExitStatus finish();

  using Printer = std::string (*)(const Run&, const fs::path& folder);
  Printer printer;  // Chosen by --format.
  Settings settings;
  RunFolderWriter folder;
  Run run;
  std::vector<revisions::Side> sides;  // The base, then each head. With nothing to compare, only the head.
  std::vector<Workload> workloads;
  std::vector<std::string> unreadable;  // What profiles will lack, such as debug information.
  std::vector<CaseSource> sources;      // One for each case.
};

}  // namespace whyslow::commands
