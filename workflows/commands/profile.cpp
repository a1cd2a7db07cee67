#include <fmt/core.h>

#include <boost/program_options/value_semantic.hpp>

#include "collectors/profile/pool.h"
#include "profilers/jvm/jvm.h"
#include "profilers/launch/usage_names.h"
#include "profilers/select/profilers.h"
#include "support/interrupt.h"
#include "support/text.h"
#include "workflows/commands/options.h"
#include "workflows/report/publish.h"
#include "workflows/run_folder/run.h"

namespace whyslow::commands {
namespace {

void declare_profile(po::options_description& options) {
  declare_profiling_options(options);
  auto add = options.add_options();
  add("output,o", po::value<std::string>()->value_name("DIR"), "the run folder (default: whyslow-out)");
  add("rate", po::value<int>()->value_name("N"),
      "samples a second (default: 1000; the timer gives at most the kernel's tick)");
  add("runs", po::value<int>()->value_name("N"), "pool this many runs, for a short command (default: 1)");
  add("timeout", po::value<std::string>()->value_name("TIME"), "end the command after this long, and keep its samples");
}

int bounded_option(const Arguments& arguments, const std::string& name, int otherwise, int most) {
  const int value = arguments.get<int>(name, otherwise);
  if (value < 1 || value > most)
    throw Failure(fmt::format("--{} takes a number from 1 to {}, not {}", name, most, value));
  return value;
}

profilers::Request request_from(const Arguments& arguments, const Settings& settings) {
  profilers::Request request{
      .command = {.words = arguments.operands, .input = {}, .count_hardware = true, .ends_on_interrupt = true},
      .kinds = settings.kinds,
      .backend = settings.backend,
      .event = settings.event,
      .samples_per_second = bounded_option(arguments, "rate", 1000, 20'000)};
  if (!arguments.command.empty() && !arguments.operands.empty()) {
    throw Failure(fmt::format("'{}' is not an option. The command goes after '--'.", arguments.operands.front()));
  }
  if (arguments.operands.empty()) request.command.words = arguments.command;
  if (request.command.words.empty())
    throw Failure("no command to profile. Put it after '--': whyslow profile -- ./bench");
  if (arguments.has("timeout")) {
    request.command.timeout =
        std::chrono::duration_cast<std::chrono::nanoseconds>(parse_duration(arguments.get("timeout")));
  }
  return request;
}

// The command runs only once, since it may have effects. The exception is gperftools, which takes one kind at a time.
profilers::Recording record_all_kinds(profilers::Request request) {
  using profilers::Backend;
  if (request.backend == Backend::automatic && request.event.empty() && jvm::parse_java_command(request.command)) {
    return jvm::record(request);
  }
  if (request.backend != Backend::gperftools) return profilers::record(request);
  profilers::Recording all;
  for (const auto& kinds : profilers::runs_for(request.kinds, request.backend)) {
    request.kinds = kinds;
    profilers::Recording one = profilers::record(request);
    all.captures.merge(one.captures);
    all.outcome = one.outcome;
    if (!all.outcome.ok()) break;
    request.command.output = "/dev/null";
  }
  return all;
}

// It has no scores: a profiled run never gives one.
Case profiled_case(const std::string& name, const launch::Outcome& outcome) {
  SideScores side{.usage = launch::by_name(outcome.usage)};
  if (!outcome.ok()) {
    side.status = outcome.end == launch::Outcome::End::timed_out ? Status::timeout : Status::crashed;
    side.detail = outcome.describe();
  }
  return {.name = name, .head = side};
}

ExitStatus run_profile(const Arguments& arguments) {
  Settings settings;
  apply_profiling_options(arguments, settings);
  profilers::Request request = request_from(arguments, settings);
  const int runs = bounded_option(arguments, "runs", 1, 10'000);
  catch_interrupts();
  RunFolderWriter folder(settings.output);
  request.keep_folder = folder.logs();
  Run run{start_result("profile", shell_line(arguments.as_typed))};
  const std::string line = shell_line(request.command.words);
  run.result.sides = {{.name = "head", .command = line}};

  std::map<ProfileKind, std::vector<Capture>> captures;
  launch::Outcome outcome;
  for (int number = 0; number < runs && outcome.ok() && (number == 0 || interrupting_signal() == 0); ++number) {
    profilers::Recording recording = record_all_kinds(request);
    for (auto& [kind, capture] : recording.captures) captures[kind].push_back(std::move(capture));
    outcome = recording.outcome;
  }
  for (auto& [kind, of_kind] : captures) run.captures[0].head[kind] = runs == 1 ? std::move(of_kind[0]) : pool(of_kind);
  run.result.cases = {profiled_case(line, outcome)};

  publish(folder, run);
  print(terminal_report(run, folder.folder()));
  if (outcome.ok()) return ExitStatus::done;
  throw Failure(
      fmt::format("{} {}. Its samples until then are in {}", line, outcome.describe(), folder.folder().string()),
      ExitStatus::benchmark_failed);
}

const Registration profile_registration({
    .name = "profile",
    .position = 3,
    .summary = "profile one command: CPU, wall clock, locks and allocations, in one run",
    .usage = {"profile [OPTIONS] -- CMD..."},
    .examples = {"whyslow profile -- ./bench input.txt", "whyslow profile --kind cpu --runs 20 -- ./short-bench",
                 "whyslow profile --kind cpu --event cache-misses -- ./bench"},
    .declare = declare_profile,
    .run = run_profile,
});

}  // namespace
}  // namespace whyslow::commands
