#include "workflows/commands/session.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/interrupt.h"
#include "support/lists.h"
#include "support/text.h"
#include "workflows/measure/sides.h"
#include "workflows/report/publish.h"
#include "workflows/revisions/same_code.h"
#include "workflows/run_folder/result_json.h"
#include "workflows/stats/verdict.h"

namespace whyslow::commands {
namespace {

Session::Printer printer_for(const std::string& format) {
  if (format == "table")
    return [](const Run& run, const fs::path& folder) { return terminal_report(run.result, folder); };
  if (format == "markdown") return [](const Run& run, const fs::path&) { return markdown_summary(run); };
  if (format == "json") return [](const Run& run, const fs::path&) { return to_json(run.result); };
  if (format == "csv") return [](const Run& run, const fs::path&) { return csv_table(run.result); };
  throw Failure(fmt::format("--format: '{}' is not a format: choose table, markdown, json or csv", format));
}

// The programs of a suite may differ in some benchmarks and not in others, so each is run once.
std::vector<fs::path> code_loaded_by(const std::vector<Workload>& workloads, std::size_t side) {
  std::set<std::string> programs;
  std::vector<fs::path> loaded;
  for (const Workload& workload : workloads) {
    if (std::ranges::count(workload.runners, nullptr) > 0) continue;
    if (!programs.insert(workload.benchmark.name + '\n' + workload.benchmark.command.front()).second) continue;
    add_each_once(loaded, workload.runners[side]->mapped_code());
  }
  return loaded;
}

}  // namespace

Session::Session(const Arguments& arguments, Settings chosen)
    : printer(printer_for(arguments.get("format", std::string("table")))),
      settings(std::move(chosen)),
      folder(settings.output),
      run{start_result(arguments.as_typed.at(1), shell_line(arguments.as_typed)), {}} {
  run.result.threshold = settings.benchmarks.front().threshold;
  run.result.error_budget = stats::kErrorBudget / settings.shard.count;
  if (settings.shard.count > 1) run.result.shard = settings.shard;
}

void Session::prepare() {
  catch_interrupts();
  BuiltSides built = build_sides(settings, folder.logs());
  sides = std::move(built.sides);
  std::vector<Contender> contenders(sides.size());
  std::ranges::transform(sides, contenders.begin(), contender_of);
  workloads = plan_workloads(settings, contenders, folder.logs());

  const std::vector<fs::path> base_code = sides.size() > 1 ? code_loaded_by(workloads, 0) : std::vector<fs::path>();
  for (std::size_t head = 1; head < sides.size(); ++head) {
    const revisions::CodeCheck check =
        check_code(sides.front(), base_code, sides[head], code_loaded_by(workloads, head));
    for (const std::string& warning : check.warnings) {
      const std::string subject = sides.size() > 2 ? sides[head].description.revision + " against the base: " : "";
      add_once(run.result.warnings, subject + warning);
    }
    add_each_once(unreadable, check.unreadable);
  }
  add_each_once(run.result.warnings, built.warnings);
  for (const revisions::Side& side : sides) run.result.sides.push_back(side.description);
}

void Session::measure() {
  Measurement measurement = whyslow::measure(workloads, {.for_gate = settings.fail_on_regression});
  run.result.cases = std::move(measurement.cases);
  sources = std::move(measurement.sources);
  add_each_once(run.result.warnings, measurement.warnings);
}

ExitStatus Session::finish() {
  publish(folder, run);
  print(printer(run, folder.folder()));
  return exit_status_of(run.result.cases, settings.fail_on_regression);
}

}  // namespace whyslow::commands
