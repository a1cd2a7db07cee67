#include "workflows/commands/session.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/interrupt.h"
#include "support/lists.h"
#include "support/progress.h"
#include "support/text.h"
#include "workflows/build/same_code.h"
#include "workflows/diagnose/diagnosis.h"
#include "workflows/measure/gate.h"
#include "workflows/measure/same_work.h"
#include "workflows/measure/sides.h"
#include "workflows/measure/stats/verdict.h"
#include "workflows/report/change_wording.h"
#include "workflows/report/publish.h"
#include "workflows/store/run_folder/result_json.h"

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

Settings checked_for(const Arguments& arguments, Settings settings) {
  if (arguments.as_typed.at(1) != "bisect") return settings;
  if (arguments.has("resume")) throw Failure("bisect needs no --resume: the same call goes on where it stopped");
  if (arguments.has("total-budget"))
    throw Failure("--total-budget is for compare and diagnose; give bisect a --budget");
  if (!arguments.has("input") && text_waits_in_pipe())
    progress::note("the piped text does not reach the benchmark. If it should, say --input -");
  return settings;
}

void tell_verdicts(const std::vector<Case>& cases) {
  for (const Case& entry : cases) {
    if (entry.verdict && (!entry.secondary || has_changed(entry)))
      progress::note(fmt::format("{}: {}", case_title(entry), describe_verdict(entry)));
  }
}

}  // namespace

Session::Session(const Arguments& arguments, Settings chosen)
    : printer(printer_for(arguments.get("format", std::string("table")))),
      settings(checked_for(arguments, std::move(chosen))),
      input(settings),
      earlier(arguments.has("resume") ? earlier_run_in(settings.output) : EarlierRun()),
      folder(settings.output),
      header(start_result(arguments.as_typed.at(1), repeatable_call(arguments.as_typed, {}))),
      as_typed_(arguments.as_typed) {
  header.threshold = settings.benchmarks.front().threshold;
  header.error_budget = stats::kErrorBudget / settings.shard.count;
  if (settings.shard.count > 1) header.shard = settings.shard;
  // At once, so that a resumption that fails loses nothing.
  if (!earlier.unfinished_result.empty()) folder.write(kResultFile, earlier.unfinished_result);
  if (!earlier.journal.empty()) journal_.emplace(folder.logs() / kJournalFile, earlier.journal);
  if (arguments.has("resume") && !journal_) progress::note("there are no samples to resume, so this run starts anew");
}

void Session::prepare() {
  catch_interrupts();
  try {
    build_and_plan();
  } catch (const Failure& failure) {
    throw_if_interrupted();
    if (failure.status() != ExitStatus::benchmark_failed) throw;
    // Or the results of an older run would stand for this one. They get shared, so the lines from a log stay out.
    Run failed{header};
    failed.result.error = split(failure.what(), "\n").at(0);
    publish(folder, failed);
    throw;
  }
}

void Session::build_and_plan() {
  BuiltSides built = build_sides(settings, folder.logs());
  sides = std::move(built.sides);
  std::vector<SideToRun> sides_to_run(sides.size());
  std::ranges::transform(sides, sides_to_run.begin(), side_to_run);
  header.invocation = repeatable_call(as_typed_, sides);
  for (const revisions::BuiltSide& side : sides) header.sides.push_back(side.description);
  workloads = plan_workloads(settings, sides_to_run, folder.logs());
  pipe_was_silent_ = !text_waits_in_pipe();
  if (StandardInput::is_pipe_wanted(workloads)) input.give_pipe_to(workloads);

  const std::vector<fs::path> base_code = sides.size() > 1 ? code_loaded_by(workloads, 0) : std::vector<fs::path>();
  for (std::size_t head = 1; head < sides.size(); ++head) {
    const std::vector<fs::path> head_code = code_loaded_by(workloads, head);
    const revisions::CodeCheck check = check_code(sides.front(), base_code, sides[head], head_code);
    add_each_once(loaded_code_, head_code);
    for (const std::string& warning : check.warnings) {
      const std::string subject = sides.size() > 2 ? sides[head].description.revision + " against the base: " : "";
      add_once(header.warnings, subject + warning);
    }
    add_each_once(unreadable, check.unreadable);
    both_have_own_code = both_have_own_code || check.both_have_own_code;
  }
  add_each_once(loaded_code_, base_code);
  add_each_once(header.warnings, built.warnings);
}

Measurement Session::measure() {
  if (!journal_) journal_.emplace(folder.logs() / kJournalFile, "");
  journal_->begin(identity_of_run(settings, sides, workloads, loaded_code_));
  MeasureOptions options{.for_gate = settings.fail_on_regression,
                         .total_budget = settings.total_budget,
                         .journal = &*journal_,
                         .on_progress = [&](const Measurement& so_far) { save_unfinished(so_far); }};
  if (workloads.size() > 1) options.on_settled = tell_verdicts;
  std::map<std::size_t, SameWork> same_work;
  // To compare a revision with itself is to ask for its scores, as for a history, or for its noise.
  if (sides.front().repository && sides.front().tree != sides.back().tree) {
    options.is_same_work = [&](const launch::Footprint& of_base, const launch::Footprint& of_head, std::size_t head) {
      return same_work.try_emplace(head, sides.front().root, sides[head].root).first->second.holds(of_base, of_head);
    };
  }
  Measurement measurement = whyslow::measure(workloads, options);
  if (pipe_was_silent_ && StandardInput::is_pipe_wanted(workloads))
    throw Failure(
        "the benchmark reads its standard input, and the piped text came only after its runs. Say --input - to wait "
        "for it.");
  save_unfinished(measurement);
  return measurement;
}

void Session::save_unfinished(const Measurement& measurement) const {
  Result result = assemble_run(header, measurement).result;
  result.unfinished = true;
  save_result(folder, with_gate(std::move(result), settings.gate));
}

ExitStatus Session::finish(Run run) {
  run.result = with_gate(std::move(run.result), settings.gate);
  publish(folder, run);
  print(printer(run, folder.folder()));
  return exit_status_of(run.result, settings.fail_on_regression);
}

}  // namespace whyslow::commands
