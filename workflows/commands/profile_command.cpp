#include <fmt/core.h>

#include <boost/program_options/value_semantic.hpp>
#include <climits>

#include "collectors/profile/pool.h"
#include "profilers/launch/usage_names.h"
#include "profilers/select/live_process.h"
#include "profilers/select/profilers.h"
#include "support/interrupt.h"
#include "support/text.h"
#include "workflows/commands/options.h"
#include "workflows/measure/fixture.h"
#include "workflows/report/publish.h"
#include "workflows/store/run_folder/run.h"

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
  add("setup", po::value<std::string>()->value_name("SHELL"),
      "runs before each run; the servers that it leaves running are profiled too");
  add("cleanup", po::value<std::string>()->value_name("SHELL"), "runs after each run");
  add("runs-per-setup", po::value<int>()->value_name("N"), "runs that one start of the set-up serves (default: 1)");
  add("pid,p", po::value<int>()->value_name("PID"), "profile this running process, in place of a command");
  add("duration", po::value<std::string>()->value_name("TIME"),
      "with --pid: stop after this long (default: at Ctrl-C or its exit)");
}

int bounded_option(const Arguments& arguments, const std::string& name, int otherwise, int most) {
  const int value = arguments.get<int>(name, otherwise);
  if (value < 1 || value > most)
    throw Failure(fmt::format("--{} takes a number from 1 to {}, not {}", name, most, value));
  return value;
}

std::optional<std::chrono::nanoseconds> time_option(const Arguments& arguments, const std::string& name) {
  if (!arguments.has(name)) return std::nullopt;
  const auto time = std::chrono::duration_cast<std::chrono::nanoseconds>(parse_duration(arguments.get(name)));
  if (time.count() <= 0) throw Failure(fmt::format("--{} takes a time above 0, such as 30s", name));
  return time;
}

void check_subject(const Arguments& arguments, const profilers::Request& request) {
  if (!arguments.has("pid")) {
    if (arguments.has("duration")) throw Failure("--duration goes with --pid. To end a command early, use --timeout.");
    if (request.command.words.empty())
      throw Failure("no command to profile. Put it after '--': whyslow profile -- ./bench");
    return;
  }
  if (!request.command.words.empty()) throw Failure("--pid leaves no use for a command");
  if (arguments.has("timeout")) throw Failure("--timeout would end the process. With --pid, use --duration.");
  for (const char* option : {"runs", "setup", "cleanup", "runs-per-setup"}) {
    if (arguments.has(option)) throw Failure(fmt::format("--{} is for a command, so it cannot go with --pid", option));
  }
}

profilers::Request request_from(const Arguments& arguments, const Settings& settings) {
  profilers::Request request{
      .command = {.words = arguments.operands, .input = {}, .count_hardware = true, .ends_on_interrupt = true},
      .kinds = settings.kinds,
      .backend = settings.backend,
      .event = settings.event,
      .samples_per_second = bounded_option(arguments, "rate", 1000, 20'000),
      .names_ahead = true};
  if (!arguments.command.empty() && !arguments.operands.empty()) {
    throw Failure(fmt::format("'{}' is not an option. The command goes after '--'.", arguments.operands.front()));
  }
  if (arguments.operands.empty()) request.command.words = arguments.command;
  request.command.timeout = time_option(arguments, "timeout");
  return request;
}

// The command runs only once, since it may have effects. The exception is gperftools, which takes one kind at a time.
profilers::Recording record_all_kinds(profilers::Request request) {
  if (request.backend != profilers::Backend::gperftools) return profilers::record(request);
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

struct Profiled {
  std::string name;
  Captures captures;
  launch::Outcome outcome;
  std::map<std::string, double> server_usage;
  std::optional<FailedStep> failed_step;
};

Profiled profile_running(const Arguments& arguments, profilers::Request request) {
  const int pid = bounded_option(arguments, "pid", 0, INT_MAX);
  if (!arguments.has("kind")) request.kinds = profilers::kinds_for_running(pid, request);
  // Its arguments may hold secrets, and nobody typed them here.
  const std::string program = try_read_file(fmt::format("/proc/{}/comm", pid)).value_or("");
  profilers::Recording recording = profilers::record_running(pid, request, time_option(arguments, "duration"));
  return {fmt::format("{} (process {})", printable(trim(program)), pid), std::move(recording.captures),
          recording.outcome};
}

Profiled profile_command(const Arguments& arguments, profilers::Request request) {
  const int runs = bounded_option(arguments, "runs", 1, 10'000);
  const int runs_per_setup = bounded_option(arguments, "runs-per-setup", 1, 10'000);
  const auto step = [&](const std::string& name) -> std::optional<launch::Command> {
    if (!arguments.has(name)) return std::nullopt;
    const fs::path log = request.keep_folder / (name + ".log");
    return launch::Command{.words = launch::shell(arguments.get(name)), .output = log, .errors = log};
  };
  const FixtureSteps steps{step("setup"), step("cleanup"), &request};

  Profiled profiled{shell_line(request.command.words)};
  std::map<ProfileKind, std::vector<Capture>> captures;
  int done = 0;
  const auto goes_on = [&] {
    return done == 0 || (done < runs && profiled.outcome.ok() && interrupting_signal() == 0);
  };
  const auto run_once = [&] {
    profilers::Recording recording = record_all_kinds(request);
    for (auto& [kind, capture] : recording.captures) captures[kind].push_back(std::move(capture));
    profiled.outcome = recording.outcome;
  };
  while (!profiled.failed_step && goes_on()) {
    profiled.failed_step = in_fixture(steps, [&](const RunningServers& servers) {
      request.servers = servers.profiled;
      do {
        profiled.server_usage = usage_of_servers(servers, run_once);
      } while (++done % runs_per_setup != 0 && goes_on());
    });
  }
  for (auto& [kind, of_kind] : captures) profiled.captures[kind] = runs == 1 ? std::move(of_kind[0]) : pool(of_kind);
  return profiled;
}

// It has no scores: a profiled run never gives one.
Case profiled_case(const Profiled& profiled) {
  const launch::Outcome& outcome = profiled.outcome;
  SideScores side{.usage = launch::by_name(outcome.usage)};
  side.usage.insert(profiled.server_usage.begin(), profiled.server_usage.end());
  if (!outcome.ok()) {
    side.status = outcome.end == launch::Outcome::End::timed_out ? Status::timeout : Status::crashed;
    side.detail = outcome.describe();
  }
  return {.name = profiled.name, .head = side};
}

ExitStatus run_profile(const Arguments& arguments) {
  Settings settings;
  apply_profiling_options(arguments, settings);
  profilers::Request request = request_from(arguments, settings);
  check_subject(arguments, request);
  hold_interrupts();  // Ctrl-C ends the recording, and its report is still written.
  RunFolderWriter folder(settings.output);
  request.keep_folder = folder.logs();
  Run run{start_result("profile", shell_line(arguments.as_typed))};

  Profiled profiled = arguments.has("pid") ? profile_running(arguments, request) : profile_command(arguments, request);
  std::string problem;
  if (const auto& failed = profiled.failed_step)
    problem = fmt::format("{}\n{}", failed->problem, last_lines(failed->log));
  if (profiled.captures.empty()) throw Failure(problem, ExitStatus::benchmark_failed);
  run.result.sides = {{.name = "head", .command = profiled.name}};
  run.result.cases = {profiled_case(profiled)};
  if (arguments.has("pid")) run.result.cases[0].head->usage.erase("context_switches");
  run.captures[0].head = std::move(profiled.captures);

  const DeferredInterrupt deferred;
  publish(folder, run);
  print(terminal_report(run, folder.folder()));
  if (!profiled.outcome.ok()) {
    problem = fmt::format("{} {}. Its samples until then are in {}", profiled.name, profiled.outcome.describe(),
                          folder.folder().string());
  }
  if (!problem.empty()) throw Failure(problem, ExitStatus::benchmark_failed);
  return ExitStatus::done;
}

const Registration profile_registration({
    .name = "profile",
    .position = 3,
    .summary = "profile a command or a running process: CPU, wall clock, locks and allocations",
    .usage = {"profile [OPTIONS] -- CMD...", "profile [OPTIONS] --pid PID [--duration TIME]"},
    .examples = {"whyslow profile -- ./bench input.txt", "whyslow profile --kind cpu --runs 20 -- ./short-bench",
                 "whyslow profile --kind cpu --event cache-misses -- ./bench",
                 "whyslow profile --setup './server --daemon' -- ./client",
                 "whyslow profile --pid 4242 --duration 10s"},
    .declare = declare_profile,
    .run = run_profile,
});

}  // namespace
}  // namespace whyslow::commands
