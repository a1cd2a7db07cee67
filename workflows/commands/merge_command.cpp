#include <boost/program_options/value_semantic.hpp>

#include "workflows/commands/command.h"
#include "workflows/commands/output_folder.h"
#include "workflows/measure/gate.h"
#include "workflows/measure/settings/settings.h"
#include "workflows/report/publish.h"
#include "workflows/store/saved/merge.h"

namespace whyslow::commands {
namespace {

void declare_merge(po::options_description& options) {
  auto add = options.add_options();
  add("output,o", po::value<std::string>()->value_name("DIR")->default_value("whyslow-out", ""),
      "the folder for the joined report (default: whyslow-out)");
  add("fail-on-regression", "exit with 1 on a clear regression in any shard");
  add("gate", po::value<std::string>()->value_name("LIST"),
      "all that --fail-on-regression fails for, of time,memory,allocations,inconclusive (default: as in the shards)");
}

ExitStatus run_merge(const Arguments& arguments) {
  const std::vector<fs::path> folders(arguments.operands.begin(), arguments.operands.end());
  if (folders.empty()) throw Failure("merge needs the shards' run folders. See 'whyslow merge --help'.");
  RunFolderWriter writer(output_apart_from(arguments, folders));
  Run run = merge_runs(folders);
  if (arguments.has("gate")) run.result = with_gate(std::move(run.result), parse_gate(arguments.get("gate")));
  publish(writer, run);
  print(terminal_report(run.result, writer.folder()));
  const ExitStatus status = exit_status_of(run.result, arguments.has("fail-on-regression"));
  return status == ExitStatus::done && !run.result.missing_shards.empty() ? ExitStatus::benchmark_failed : status;
}

const Registration kMerge({
    .name = "merge",
    .position = 110,
    .summary = "join the results of --shard runs into one report",
    .usage = {"merge DIR... [-o DIR]"},
    .examples = {"whyslow merge shard-*/ -o whyslow-out --fail-on-regression"},
    .declare = declare_merge,
    .run = run_merge,
});

}  // namespace
}  // namespace whyslow::commands
