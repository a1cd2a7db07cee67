// Go's testing package, through `go test -bench` or the program that `go test -c` built.

#include <fmt/core.h>

#include <algorithm>

#include "profilers/go/go_profiles.h"
#include "profilers/launch/variables.h"
#include "profilers/recording/servers.h"
#include "support/text.h"
#include "workflows/measure/harness/command_words.h"
#include "workflows/measure/harness/hand_over.h"
#include "workflows/measure/harness/harnesses.h"
#include "workflows/measure/harness/reported.h"
#include "workflows/measure/harness/single_case.h"

namespace whyslow::harness {
namespace {

// Go takes one or two dashes.
std::optional<std::string> go_flag(std::span<const std::string> words, const std::string& name) {
  const auto value = option_value(words, "-" + name);
  return value ? value : option_value(words, "--" + name);
}

// The position of "test" in `go test`.
std::optional<std::size_t> go_test_position(const launch::Command& command) {
  const std::size_t at = started_program(command).position;
  if (fs::path(command.words[at]).filename() != "go") return std::nullopt;
  const auto test = std::find(command.words.begin() + at, command.words.end(), "test");
  return test == command.words.end() ? std::nullopt : std::optional<std::size_t>(test - command.words.begin());
}

class GoBenchmark : public SingleCaseHarness {
 public:
  // The programs lie outside the sides' copies, and their paths differ from run to run.
  std::optional<std::vector<fs::path>> code_files(const launch::Command& command) override {
    return go_test_position(command) ? std::optional(std::vector<fs::path>()) : std::nullopt;
  }

  // Go has its own allocator and locks, and its own profiles of them.
  ProfiledRun profile(const Invocation& invocation, profilers::Request request) override {
    const ListedCase* listed = listed_case(invocation);
    if (listed == nullptr || request.kinds.contains(ProfileKind::cpu) || request.kinds.contains(ProfileKind::wall)) {
      ProfiledRun timed = SingleCaseHarness::profile(invocation, std::move(request));
      go::pass_collections_to_allocators(timed.captures, invocation.scratch);
      return timed;
    }
    launch::Command command = command_for(*listed, invocation, Purpose::score);  // With a count, so without a search.
    std::ranges::copy(go::profile_flags(request.kinds, invocation.scratch), std::back_inserter(command.words));
    ProfiledRun run{profilers::run_beside_servers(request, command)};
    const ScoredRun scored = score_of(run.outcome, *listed, invocation);
    if (!scored.operations) return {.outcome = run.outcome, .operations = 0};
    run.captures = go::read_profiles(request.kinds, invocation.scratch);
    profilers::add_servers(request, run.captures);
    run.operations = *scored.operations + (*scored.operations > 1 ? 1 : 0);  // Go first tries a single one.
    run.elapsed_ns = run.operations * nanoseconds_per_operation(scored.scores.front()).value_or(0);
    add_note(run.captures, "Go's own profiles include the benchmark's set-up.");
    return run;
  }

 private:
  // The default is 1 s. The same time says more when it is spread over processes.
  static constexpr double kScoredNs = 100e6, kProfiledNs = 400e6;

  std::vector<launch::Command> programs_of(const launch::Command& typed) {
    const auto test = go_test_position(typed);
    if (!test) return {{typed.words, typed.folder}};
    launch::Command tool = typed;
    // Without this, Go leaves the debug information out of a program that it is about to delete.
    std::string linker_flags = go_flag(tool.words, "ldflags").value_or("");
    const std::string defaults = launch::variable_of(tool, "GOFLAGS");
    for (const std::string_view flag : split(defaults)) {
      if (linker_flags.empty() && contains(flag, "-ldflags=")) linker_flags = flag.substr(flag.find('=') + 1);
    }
    remove_options(tool.words, "-ldflags --ldflags");
    std::erase(tool.words, "-json");
    tool.words.insert(tool.words.begin() + *test + 1, {fmt::format("-exec=sh '{}'", hand_over_.script().string()),
                                                       fmt::format("-ldflags={} -s=false -w=false", linker_flags)});
    return hand_over_.run(tool);
  }

  // Go takes the last of repeated flags.
  launch::Command command_with(std::size_t program, const Invocation& invocation,
                               const std::vector<std::string>& flags) const {
    launch::Command command = command_of_program(programs_[program], invocation);
    command.words.insert(command.words.end(), {"-test.run=^$", "-test.count=1", "-test.v=false"});
    command.words.insert(command.words.end(), flags.begin(), flags.end());
    return command;
  }

  // Only running a benchmark shows those that it starts. On one processor, Go adds no number to their names.
  std::vector<ListedCase> find_cases(const Invocation& invocation) override {
    programs_ = programs_of(invocation.command);
    std::vector<ListedCase> cases;
    for (std::size_t program = 0; program < programs_.size(); ++program) {
      const launch::Command listing = command_with(program, invocation, {"-test.benchtime=1x", "-test.cpu=1"});
      const launch::Outcome outcome = launch::run(listing);
      const auto report = results::parse(read_file(listing.output), "its output");
      if (!report && !outcome.ok()) return {};
      const std::string processors = go_flag(programs_[program].words, "test.cpu").value_or("default");
      const std::string package = programs_[program].folder.lexically_relative(invocation.command.folder);
      for (const results::Score& score : report ? report->scores : std::vector<results::Score>()) {
        if (score.secondary || score.skipped) continue;
        for (const std::string_view count : split(processors, ", ")) {
          cases.push_back({{score.name}, package, program});
          if (contains(processors, ",")) cases.back().selection.params["cpu"] = count;
        }
      }
    }
    return cases;
  }

  launch::Command command_for(const ListedCase& listed, const Invocation& invocation, Purpose purpose) override {
    std::string pattern;
    for (const std::string_view part : split(listed.selection.name, "/"))
      pattern += (pattern.empty() ? "" : "/") + pattern_for_exactly(part);
    std::vector<std::string> flags{"-test.bench=" + pattern, "-test.benchmem"};
    if (const auto count = listed.selection.params.find("cpu"); count != listed.selection.params.end())
      flags.push_back("-test.cpu=" + count->second);
    if (purpose == Purpose::profile) flags.push_back(go::coarse_heap_flag(invocation.scratch));
    const bool user_set_time = go_flag(programs_[listed.program].words, "test.benchtime").has_value();
    // The count suits the slower side, and may leave the faster too little time for a profile.
    if (invocation.iterations && (purpose == Purpose::score || user_set_time)) {
      flags.push_back(fmt::format("-test.benchtime={}x", *invocation.iterations));
    } else if (!user_set_time) {
      flags.push_back(fmt::format("-test.benchtime={:.0f}ns", purpose == Purpose::score ? kScoredNs : kProfiledNs));
    }
    return command_with(listed.program, invocation, flags);
  }

  void take_out_waits(const ListedCase& /*listed*/, ScoredRun& run) override {
    if (run.operations) take_waits_out_of_last_loop(run.scores.front(), *run.operations, run.outcome);
  }

  // Go fills its time by the clock, so on a busy machine it chooses too few.
  std::optional<std::uint64_t> iterations_after(const ScoredRun& run, const ListedCase& listed) override {
    if (!run.operations) return std::nullopt;
    const double own_ns = run.scores.front().without_waits.value_or(0);
    const bool is_users_choice = go_flag(programs_[listed.program].words, "test.benchtime").has_value();
    return own_ns > 0 && !is_users_choice ? std::max(*run.operations, kScoredNs / own_ns) : *run.operations;
  }

  // A goroutine that waits is on no thread's stack, so the loop is found by its time.
  TimedLoop timed_loop(const ListedCase& /*listed*/, const Invocation& /*invocation*/) override {
    return {{"testing.(*B).launch"}, "runtime.main"};
  }
  bool ends_with_loop() const override { return true; }

  HandOver hand_over_;
  std::vector<launch::Command> programs_;
};

}  // namespace

bool is_go_benchmark(const launch::Command& command) {
  if (go_test_position(command)) return go_flag(command.words, "bench") || go_flag(command.words, "test.bench");
  return go_flag(command.words, "test.bench") && program_holds(started_program(command).path, {"test.benchtime"});
}

std::unique_ptr<Harness> make_go_benchmark() { return std::make_unique<GoBenchmark>(); }

}  // namespace whyslow::harness
