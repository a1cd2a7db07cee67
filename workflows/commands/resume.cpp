#include "workflows/commands/resume.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/fingerprint.h"
#include "support/machine.h"
#include "support/text.h"
#include "support/words.h"
#include "workflows/measure/settings/command_line.h"
#include "workflows/measure/settings/suite.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow::commands {
namespace {

using CallWords = std::vector<std::string>;

// Takes it out in any of its spellings, and gives its last value.
std::string take_option(CallWords& call, const std::string& option) {
  const std::string name = option == "o" ? "-o" : "--" + option;
  const bool takes_value = !is_one_of(option, "resume fail-on-regression");
  std::string value;
  for (auto word = call.begin(); word != call.end() && *word != "--";) {
    const std::string joined = option == "o" ? name : name + "=";
    if (*word == name) {
      word = call.erase(word);
      if (!takes_value || word == call.end()) continue;
      value = *word;
      word = call.erase(word);
    } else if (word->starts_with(joined)) {
      value = word->substr(joined.size());
      word = call.erase(word);
    } else {
      ++word;
    }
  }
  return value;
}

fs::path folder_to_resume(const fs::path& output) {
  return is_run_folder(output / kUnfinishedFolder) ? output / kUnfinishedFolder : output;
}

std::string fingerprint_behind_links(const fs::path& file) {
  std::error_code missing;
  return file_fingerprint(fs::canonical(file, missing));
}

}  // namespace

std::string repeatable_call(const CallWords& typed, const std::vector<revisions::BuiltSide>& sides) {
  CallWords call = typed;
  take_option(call, "resume");
  CallWords elsewhere = call;
  if (fs::path(take_option(elsewhere, "o") + take_option(elsewhere, "output")).is_absolute()) call = elsewhere;
  // The commits of a revert are not what was built.
  if (sides.size() < 2 || !sides.front().repository || !take_option(elsewhere, "revert").empty())
    return shell_line(call);
  CallWords revisions;
  take_option(call, "base");
  take_option(call, "head");
  for (const revisions::BuiltSide& side : sides) {
    if (!side.description.uncommitted)
      revisions.insert(revisions.end(), {&side == &sides.front() ? "--base" : "--head", side.description.commit});
  }
  call.insert(call.begin() + 2, revisions.begin(), revisions.end());
  return shell_line(call);
}

EarlierRun earlier_run_in(const fs::path& output) {
  const fs::path folder = folder_to_resume(output);
  return {try_read_file(folder / "logs" / kJournalFile).value_or(""),
          folder == output ? "" : read_file(folder / kResultFile)};
}

CallWords resumed_call(const Arguments& arguments) {
  const auto is_given = [&](const char* option) { return arguments.has(option); };
  if (!arguments.command.empty() || std::ranges::any_of(std::array{"base", "base-cmd", "revert"}, is_given))
    return arguments.as_typed;
  Settings settings;
  apply_suite(settings, arguments.get("suite"), arguments.get("config"));
  const fs::path folder = folder_to_resume(arguments.get("output", settings.output.string()));
  if (!is_run_folder(folder))
    throw Failure(fmt::format("--resume: {} has no run to go on with. Name its folder with -o.", folder.string()));
  const Result earlier = read_result(folder);
  if (!is_one_of(earlier.subcommand, "compare diagnose"))
    throw Failure(fmt::format("--resume: {} holds a run of '{}', which has no samples to add to.", folder.string(),
                              earlier.subcommand));
  CallWords call = parse_command(earlier.invocation);
  if (call.size() < 2)
    throw Failure(
        fmt::format("--resume: {} does not say how it was run. Give that call again, with --resume.", folder.string()));
  for (const auto& [option, value] : arguments.options) take_option(call, option);
  if (arguments.has("output")) take_option(call, "o");
  call.erase(call.begin(), call.begin() + 2);
  call.insert(call.begin(), arguments.as_typed.begin(), std::ranges::find(arguments.as_typed, "--"));
  return call;
}

Journal::Identity identity_of_run(const Settings& settings, const std::vector<revisions::BuiltSide>& sides,
                                  const std::vector<Workload>& workloads, const std::vector<fs::path>& loaded_code) {
  Journal::Identity identity{
      {"the build command", settings.build},
      {"the processor", describe_machine()["cpu"]},
      {"the number of sides or shards", fmt::format("{} {}", sides.size(), settings.shard.count)}};
  for (const revisions::BuiltSide& side : sides)
    identity[fmt::format("the {}'s sources", side.description.name)] = side.tree;
  std::set<fs::path> files;
  for (const Workload& workload : workloads) {
    const Benchmark& benchmark = workload.benchmark;
    const auto add = [&](const char* what, const std::string& text) {
      identity[what] = fingerprint(identity[what] + text);
    };
    add("the list of cases", case_title({workload.name, workload.params}) + workload.filter);
    add("a command or script", shell_line(benchmark.command) + shell_line(benchmark.base_command) + benchmark.setup +
                                   benchmark.check + benchmark.cleanup);
    add("--harness or --metric",
        fmt::format("{} {} {}", benchmark.harness, index(benchmark.metric), benchmark.runs_per_setup));
    add("--runs, which is judged only once,", std::to_string(benchmark.runs.value_or(0)));
    if (files.insert(benchmark.input).second) add("--input", fingerprint_behind_links(benchmark.input));
    if (sides.front().repository) continue;
    // Programs that the user built, with the scripts and data that their commands name.
    files.insert(benchmark.command.begin(), benchmark.command.end());
    files.insert(benchmark.base_command.begin(), benchmark.base_command.end());
  }
  for (const Workload& workload : workloads) files.erase(workload.benchmark.input);
  if (!sides.front().repository) files.insert(loaded_code.begin(), loaded_code.end());
  for (const fs::path& file : files) {
    if (std::string mark = fingerprint_behind_links(file); !mark.empty()) identity[file] = std::move(mark);
  }
  return identity;
}

}  // namespace whyslow::commands
