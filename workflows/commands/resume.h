#pragma once

#include <string>
#include <vector>

#include "workflows/build/builder.h"
#include "workflows/commands/command.h"
#include "workflows/measure/journal.h"
#include "workflows/measure/settings/settings.h"
#include "workflows/measure/workloads.h"

// Repeating a run, and going on with one.
namespace whyslow::commands {

inline constexpr std::string_view kJournalFile = "rounds.jsonl";  // In logs/.

// The call as it can be made again anywhere: with the commits of any sides, and no folder of this machine.
std::string repeatable_call(const std::vector<std::string>& typed, const std::vector<revisions::BuiltSide>& sides);

// What an output folder has of the run to go on with: the unfinished one, or else the last that finished.
struct EarlierRun {
  std::string journal;
  std::string unfinished_result;
};
EarlierRun earlier_run_in(const fs::path& output);

// For --resume without sides: the earlier run's call, with the options that are given now in place of its own.
std::vector<std::string> resumed_call(const Arguments& arguments);

Journal::Identity identity_of_run(const Settings& settings, const std::vector<revisions::BuiltSide>& sides,
                                  const std::vector<Workload>& workloads, const std::vector<fs::path>& loaded_code);

}  // namespace whyslow::commands
