#include "workflows/commands/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/value_semantic.hpp>

#include "support/progress.h"
#include "support/text.h"
#include "workflows/commands/help.h"
#include "workflows/measure/harness/harness.h"
#include "workflows/measure/settings/case_filter.h"
#include "workflows/measure/settings/command_line.h"
#include "workflows/measure/settings/suite.h"

namespace whyslow::commands {
namespace {

using OptionValues = std::vector<std::string>;

po::value_semantic* one_value(const char* name) { return po::value<std::string>()->value_name(name); }
po::value_semantic* many_values(const char* name) { return po::value<OptionValues>()->value_name(name); }

template <typename Parser>
auto parse_value(const std::string& option, const std::string& text, Parser parse) {
  try {
    return parse(text);
  } catch (const Failure& failure) {
    throw Failure(fmt::format("--{}: {}", option, failure.what()));
  }
}

template <typename Value, typename Parser = std::identity>
void override_with(const Arguments& arguments, const std::string& option, Value& value, Parser parse = {}) {
  if (arguments.has(option)) value = parse_value(option, arguments.get(option), parse);
}

void override_benchmark(const Arguments& arguments, Benchmark& benchmark) {
  override_with(arguments, "setup", benchmark.setup);
  override_with(arguments, "check", benchmark.check);
  override_with(arguments, "cleanup", benchmark.cleanup);
  override_with(arguments, "harness", benchmark.harness);
  override_with(arguments, "runs", benchmark.runs, parse_runs);
  override_with(arguments, "budget", benchmark.budget, parse_duration);
  override_with(arguments, "timeout", benchmark.timeout, parse_duration);
  override_with(arguments, "threshold", benchmark.threshold, parse_threshold);
  override_with(arguments, "input", benchmark.input);
  override_with(arguments, "metric", benchmark.metric, parse_metric);
  override_with(arguments, "runs-per-setup", benchmark.runs_per_setup, parse_runs_per_setup);
  if (arguments.has("budget") && !arguments.has("runs")) benchmark.runs.reset();
  if (benchmark.timeout <= Seconds{}) throw Failure("--timeout: no run can end in no time; give a limit such as 10m");
  if (!benchmark.harness.empty()) harness::harness_for({}, benchmark.harness);
}

void override_parameters(const Arguments& arguments, Settings& settings) {
  std::set<std::string> names;
  for (const std::string& text : arguments.get<OptionValues>("param")) {
    const Parameter parameter = parse_value("param", text, parse_parameter);
    if (!names.insert(parameter.name).second) {
      throw Failure(fmt::format("--param {0} is given twice: list its values once, as {0}=a,b", parameter.name));
    }
    if (contains(settings.build, "{" + parameter.name + "}") &&
        !contains(settings.build, "${" + parameter.name + "}")) {
      throw Failure(
          fmt::format("--build cannot use {{{}}}, since each side is built once: use --setup", parameter.name));
    }
    for (Benchmark& benchmark : settings.benchmarks) set_parameter(benchmark, parameter);
    keep_where_used(settings.benchmarks, parameter);
  }
  for (const Benchmark& benchmark : settings.benchmarks) combinations_of(benchmark);  // Fails now, before any build.
}

Benchmark two_commands(const Arguments& arguments) {
  if (!arguments.has("base-cmd") || !arguments.has("head-cmd")) throw Failure("--base-cmd and --head-cmd go together");
  for (const char* option : {"base", "head", "revert", "build", "build-timeout", "overlay", "suite", "config"}) {
    if (arguments.has(option)) {
      throw Failure(
          fmt::format("--{} is for revisions; --base-cmd and --head-cmd run programs that are built", option));
    }
  }
  if (!arguments.command.empty()) throw Failure("--base-cmd and --head-cmd leave no use for a command after --");
  return {.command = parse_value("head-cmd", arguments.get("head-cmd"), parse_command),
          .base_command = parse_value("base-cmd", arguments.get("base-cmd"), parse_command)};
}

void choose_revisions(const Arguments& arguments, SideCount needed, Settings& settings) {
  if (arguments.has("suite") && !arguments.command.empty()) {
    throw Failure("--suite names benchmarks, which leaves no use for a command after --");
  }
  Benchmark typed = apply_suite(settings, arguments.get("suite"), arguments.get("config"));
  typed.command = arguments.command;
  if (!typed.command.empty()) settings.benchmarks = {typed};
  override_with(arguments, "base", settings.base);
  override_with(arguments, "revert", settings.revert);
  override_with(arguments, "build", settings.build);
  override_with(arguments, "build-timeout", settings.build_timeout, parse_duration);
  settings.heads = arguments.get<OptionValues>("head", settings.heads);
  settings.overlay = arguments.get<OptionValues>("overlay", settings.overlay);

  const bool may_be_alone = needed == SideCount::one_or_two && settings.heads.size() < 2 && !arguments.has("base");
  const bool has_base = !settings.base.empty() || !settings.revert.empty();
  if (!has_base && (!may_be_alone || arguments.has("fail-on-regression"))) {
    throw Failure("say what to compare with: give --base REV, or two programs as --base-cmd and --head-cmd");
  }
  if (settings.benchmarks.empty()) {
    throw Failure("no benchmark is given: put its command after --, or write a whyslow.toml with 'whyslow init'");
  }
  if (!has_base) progress::note("no --base is given before the command, so nothing is compared");
}

}  // namespace

void declare_measuring_options(po::options_description& options) {
  const std::string harnesses = fmt::format(
      "the kind of benchmark: {} (default: detected). 'program' uses any results that the command prints; "
      "'time' only times it",
      fmt::join(harness::harness_names(), ", "));
  // clang-format off
  po::options_description sides = option_group("What to compare");
  sides.add_options()
      ("base", one_value("REV"), "the old revision; 'main...' means the merge base with main")
      ("head", many_values("REV"), "the new revision; may be repeated (default: the working tree)")
      ("revert", one_value("COMMIT"), "measure the head without this commit")
      ("build", one_value("SHELL"), "the build command; it runs in a private copy of each revision")
      ("build-timeout", one_value("TIME"), "the time limit for each build (default: none)")
      ("overlay", many_values("PATH"), "copy this from the working tree into both revisions; may be repeated")
      ("base-cmd", one_value("CMD"), "the old program, already built, in place of --base")
      ("head-cmd", one_value("CMD"), "the new program, already built");
  po::options_description benchmark = option_group("What to run");
  benchmark.add_options()
      ("suite", one_value("NAME"), "run this suite of whyslow.toml")
      ("config", one_value("FILE"), "the file with the suites (default: the nearest whyslow.toml)")
      ("name", one_value("NAME"), "the benchmark's name, or a prefix for its cases (default: its command)")
      ("filter", one_value("REGEX"), "run only the cases whose name matches")
      ("param", many_values("NAME=A,B"), "values for {NAME} in the command; each combination is a case")
      ("shard", one_value("I/N"), "split the cases into N parts, and run part I")
      ("input", one_value("FILE"), "the standard input of each run; - means whyslow's own")
      ("setup", one_value("SHELL"), "run this before each run, untimed; it may leave a server running")
      ("runs-per-setup", one_value("N"), "set up once for N runs, whose median is one sample (default: 1)")
      ("check", one_value("SHELL"), "run this on each run's output; it must succeed")
      ("cleanup", one_value("SHELL"), "run this after each run, untimed")
      ("harness", one_value("NAME"), harnesses.c_str());
  po::options_description measuring = option_group("How to measure");
  measuring.add_options()
      ("metric", one_value("NAME"), "what to measure: wall (elapsed time), time (the same, less waits for a CPU that "
                                    "other programs held), cpu (CPU time) or instructions (default: time)")
      ("runs", one_value("N"), "run each side exactly N times (default: until the verdict is clear)")
      ("budget", one_value("TIME"), "the time for measuring each case (default: 60s)")
      ("total-budget", one_value("TIME"), "the time for measuring all cases; undecided ones get most of it")
      ("resume", "continue the run in the output folder")
      ("timeout", one_value("TIME"), "the time limit for each run (default: 10m)")
      ("threshold", one_value("N%"), "the smallest change that matters (default: 2%)");
  po::options_description result = option_group("The result");
  result.add_options()
      ("fail-on-regression", "exit with 1 on a clear regression, or when only the head fails")
      ("gate", one_value("LIST"), "all that --fail-on-regression fails for, of time,memory,allocations,inconclusive "
                                  "(default: time)")
      ("format", one_value("NAME"), "what to print: table, markdown, json or csv (default: table)")
      ("output,o", one_value("DIR"), "the folder for the report and its files (default: whyslow-out)");
  // clang-format on
  options.add(sides).add(benchmark).add(measuring).add(result);
}

void declare_profiling_options(po::options_description& options) {
  // clang-format off
  options.add_options()
      ("kind", one_value("LIST"), "the profiles to take: cpu,wall,lock,alloc (default: all four)")
      ("backend", one_value("NAME"), "how to sample: auto, perf, timer or gperftools (default: auto)")
      ("event", one_value("NAME"), "sample this perf event in place of CPU time, such as cache-misses");
  // clang-format on
}

void declare_diagnosing_options(po::options_description& options) {
  declare_measuring_options(options);
  po::options_description cause = option_group("Finding the cause");
  declare_profiling_options(cause);
  cause.add_options()("confirm-budget", one_value("TIME"),
                      "the time for testing edits by undoing them, builds included; 0 tests none "
                      "(default: enough for about 50 tests, between 3m and 30m)");
  options.add(cause);
}

void apply_profiling_options(const Arguments& arguments, Settings& settings) {
  override_with(arguments, "output", settings.output);
  override_with(arguments, "kind", settings.kinds, parse_kinds);
  override_with(arguments, "backend", settings.backend, parse_backend);
  override_with(arguments, "event", settings.event);
}

void apply_judging_options(const Arguments& arguments, Settings& settings) {
  apply_profiling_options(arguments, settings);
  override_with(arguments, "filter", settings.filter);
  override_with(arguments, "gate", settings.gate, parse_gate);
  const CaseFilter checked(settings.filter);
  settings.fail_on_regression = settings.fail_on_regression || arguments.has("fail-on-regression");
  for (Benchmark& benchmark : settings.benchmarks) override_benchmark(arguments, benchmark);
}

Settings settings_from(const Arguments& arguments, SideCount needed) {
  if (!arguments.operands.empty()) {
    throw Failure(
        fmt::format("unexpected word '{}'. A revision goes after --base, a benchmark's name after --filter, and its "
                    "command after --. A value that has spaces goes in quotes.",
                    arguments.operands.front()));
  }
  Settings settings;
  if (arguments.has("base-cmd") || arguments.has("head-cmd")) {
    settings.benchmarks = {two_commands(arguments)};
  } else {
    choose_revisions(arguments, needed, settings);
  }
  if (arguments.has("name") && settings.benchmarks.size() > 1)
    throw Failure("--name renames one benchmark. To choose one of a suite, give --filter");
  override_with(arguments, "name", settings.benchmarks.front().name);
  override_with(arguments, "confirm-budget", settings.confirm_budget, parse_duration);
  override_with(arguments, "total-budget", settings.total_budget, parse_duration);
  override_with(arguments, "shard", settings.shard, parse_shard);
  apply_judging_options(arguments, settings);
  override_parameters(arguments, settings);
  return settings;
}

}  // namespace whyslow::commands
