#include <boost/program_options/value_semantic.hpp>

#include "workflows/commands/command.h"
#include "workflows/report/publish.h"
#include "workflows/store/run_folder/result_json.h"
#include "workflows/store/saved/saved_results.h"

namespace whyslow::commands {
namespace {

void declare_results(po::options_description& options) {
  options.add_options()("format", po::value<std::string>()->value_name("NAME")->default_value("json", ""),
                        "json, table or csv (default: json)");
}

ExitStatus run_results(const Arguments& arguments) {
  std::vector<fs::path> paths(arguments.operands.begin(), arguments.operands.end());
  paths.insert(paths.end(), arguments.command.begin(), arguments.command.end());
  if (paths.empty())
    throw Failure("results needs a file, a folder, or - for standard input. See 'whyslow results --help'.");
  const std::string format = arguments.get("format");
  if (format != "json" && format != "table" && format != "csv") throw Failure("--format is json, table or csv.");
  const Result result = read_saved(paths);
  print(format == "json" ? to_json(result) : format == "csv" ? csv_table(result) : terminal_report(result));
  return ExitStatus::done;
}

const Registration kResults({
    .name = "results",
    .position = 80,
    .summary = "read another tool's benchmark results, and print them as JSON, CSV or a table",
    .usage = {"results FILE...", "results FOLDER"},
    .examples = {"whyslow results jmh-result.json", "go test -bench . | whyslow results - --format table"},
    .declare = declare_results,
    .run = run_results,
});

}  // namespace
}  // namespace whyslow::commands
