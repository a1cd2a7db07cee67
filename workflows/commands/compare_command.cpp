#include <fmt/core.h>

#include <boost/program_options/value_semantic.hpp>

#include "support/interrupt.h"
#include "workflows/commands/output_folder.h"
#include "workflows/commands/session.h"
#include "workflows/diagnose/diagnosis.h"
#include "workflows/diagnose/experiments/moved_code.h"
#include "workflows/store/saved/saved_results.h"

namespace whyslow::commands {
namespace {

using FileNames = std::vector<std::string>;

void declare_compare(po::options_description& options) {
  declare_measuring_options(options);
  // clang-format off
  options.add_options()
      ("base-files", po::value<FileNames>()->multitoken()->value_name("FILE..."), "saved results of several runs of the base")
      ("head-files", po::value<FileNames>()->multitoken()->value_name("FILE..."), "saved results of several runs of the head");
  // clang-format on
}

std::vector<fs::path> saved_side(const Arguments& arguments, const std::string& option, std::size_t operand) {
  if (arguments.operands.size() == 2 && !arguments.has(option)) return {arguments.operands[operand]};
  if (!arguments.operands.empty() || !arguments.has(option)) {
    throw Failure(
        "give two saved results, BASE_FILE HEAD_FILE; or several, as --base-files FILE... --head-files FILE...");
  }
  const auto names = arguments.get<FileNames>(option);
  return {names.begin(), names.end()};
}

ExitStatus compare_files(const Arguments& arguments) {
  const std::vector<fs::path> base = saved_side(arguments, "base-files", 0);
  const std::vector<fs::path> head = saved_side(arguments, "head-files", 1);
  const std::set<std::string> usable{"base-files",         "head-files", "threshold", "filter",
                                     "fail-on-regression", "format",     "output",    "gate"};
  for (const auto& [option, value] : arguments.options) {
    if (!usable.contains(option))
      throw Failure(fmt::format("--{} is for running a benchmark, not for saved results", option));
  }
  Settings settings{.benchmarks = {{}}};
  apply_judging_options(arguments, settings);
  std::vector<fs::path> inputs = base;
  inputs.insert(inputs.end(), head.begin(), head.end());
  settings.output = output_apart_from(arguments, inputs);
  Result result = compare_saved(base, head, settings.benchmarks.front().threshold, settings.filter);
  Session session(arguments, std::move(settings));
  result.invocation = session.header.invocation;
  return session.finish({std::move(result)});
}

ExitStatus run_compare(const Arguments& arguments) {
  const bool names_sides = arguments.has("base") || arguments.has("base-cmd") || !arguments.command.empty();
  if (arguments.has("base-files") || arguments.has("head-files") || (!arguments.operands.empty() && !names_sides)) {
    return compare_files(arguments);
  }
  Session session(arguments, settings_from(arguments));
  session.prepare();
  const Measurement measurement = session.measure();
  const AllocationCounts allocations = count_allocations(measurement, {}, session.settings);
  const auto moved = session.both_have_own_code ? diagnose::find_moved_code(measurement) : diagnose::MovedCode();
  hold_interrupts();  // What was measured must be saved.
  const DeferredInterrupt deferred;
  Run run = assemble_run(session.header, measurement, {}, allocations);
  for (const auto& [at, function] : moved) {
    run.result.cases[at].notes.push_back(
        fmt::format("The cause may be code layout, and no edit: {} has the same instructions at another address. "
                    "whyslow diagnose --base tells which.",
                    function));
  }
  return session.finish(std::move(run));
}

const Registration kCompare({
    .name = "compare",
    .position = 2,
    .summary = "measure whether a benchmark changed, or judge saved results",
    .usage = {"compare --base REV [--head REV]... [--build SHELL] [OPTIONS] -- COMMAND...",
              "compare --base-cmd CMD --head-cmd CMD [OPTIONS]", "compare BASE_FILE HEAD_FILE [OPTIONS]"},
    .examples = {"whyslow compare --base main --build 'make bench' -- ./bench",
                 "whyslow compare --base-cmd './old {size}' --head-cmd './new {size}' --param size=100,10000",
                 "whyslow compare before.json after.json --fail-on-regression"},
    .declare = declare_compare,
    .run = run_compare,
});

}  // namespace
}  // namespace whyslow::commands
