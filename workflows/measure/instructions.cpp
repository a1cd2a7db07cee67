#include "workflows/measure/instructions.h"

#include <fmt/core.h>

#include <algorithm>

#include "profilers/launch/process_tree.h"
#include "support/failure.h"
#include "support/text.h"
#include "workflows/measure/scoring.h"

namespace whyslow {
namespace {

// Google Benchmark runs its loop several times in its search for a count. Callgrind writes each to a file of its own.
constexpr std::string_view kLoopStart = "benchmark::State::StartKeepRunning()";
constexpr std::string_view kLoopEnd = "benchmark::State::FinishKeepRunning()";

bool has_hardware_counter() {
  static const bool has = launch::run({.words = {"true"}, .count_hardware = true}).usage.instructions.has_value();
  return has;
}

void require_valgrind() {
  static const bool is_installed = launch::capture({.words = launch::shell("command -v valgrind")}).outcome.ok();
  if (is_installed) return;
  throw Failure(has_hardware_counter()
                    ? "--metric instructions needs valgrind to count Google Benchmark's loop apart from its set-up. "
                      "Install valgrind, or use --metric cpu."
                    : "--metric instructions: this machine has no hardware counter, and valgrind is not installed. "
                      "Install valgrind, or use --metric cpu.");
}

void put_under_callgrind(launch::Command& command, const fs::path& folder) {
  require_valgrind();
  fs::create_directory(folder);
  const std::string prefix = replace_all(folder, "%", "%%");
  command.words.insert(
      command.words.begin(),
      {"valgrind", "--tool=callgrind", "--trace-children=yes", "--fair-sched=try", "--vgdb=no",
       fmt::format("--log-file={}/log.%p", prefix), fmt::format("--callgrind-out-file={}/counts.%p", prefix),
       fmt::format("--zero-before={}", kLoopStart), fmt::format("--dump-before={}", kLoopEnd),
       // A child starts with its parent's counts, so they are written and cleared first.
       "--dump-before=fork", "--"});
}

// Of the last timed loop, or of all processes.
std::optional<double> counted_by_callgrind(const fs::path& folder, bool of_last_loop) {
  constexpr std::string_view kTotal = "\ntotals: ";
  std::optional<double> count;
  int last_part = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    const std::string text = read_file(file);
    const std::size_t at = text.rfind(kTotal);
    if (at == std::string::npos) continue;
    const double total = parse_number<double>(trim(std::string_view(text).substr(at + kTotal.size()))).value_or(0);
    const int part = parse_number<int>(file.path().extension().native().substr(1)).value_or(0);
    if (!of_last_loop) {
      count = count.value_or(0) + total;
    } else if (contains(text, fmt::format("Trigger: --dump-before={}", kLoopEnd)) && part > last_part) {
      last_part = part;
      count = total;
    }
  }
  return count;
}

[[noreturn]] void refuse_counting(std::string_view why) {
  throw Failure(fmt::format("--metric instructions cannot score this benchmark: {}", why));
}

}  // namespace

harness::ScoredRun score_by_instructions(harness::Harness& harness, harness::Invocation invocation) {
  const pid_t helpers = invocation.command.helpers_keeper;
  if (helpers != 0 && !launch::descendants_of(helpers).empty())
    refuse_counting("the work of the processes that --setup leaves running would not count. Use --metric cpu.");
  const bool is_timed_loop = !invocation.selection.name.empty();
  const bool simulates = is_timed_loop || !has_hardware_counter();
  const fs::path counts = invocation.scratch / "callgrind";
  if (is_timed_loop && !harness.counts_iterations())
    refuse_counting("its harness chooses how much work to do. Use --metric cpu.");
  if (simulates) put_under_callgrind(invocation.command, counts);

  harness::ScoredRun run = harness.score(invocation);
  if (!run.outcome.ok() || run.status != Status::ok || run.scores.empty()) return run;
  harness::Score score{.metric = std::string(kInstructionsMetric),
                       .unit = "instructions/op",
                       .status = run.scores.front().status,
                       .detail = run.scores.front().detail};
  const auto count = simulates ? counted_by_callgrind(counts, is_timed_loop) : run.outcome.usage.instructions;
  if (score.status == Status::ok) {
    if (!run.operations)
      refuse_counting(
          "its harness chooses how much work to do. Use --metric cpu; or --harness time, if the work is fixed.");
    if (!count) refuse_counting("the timed loop was not seen. Do not strip the program, or use --metric cpu.");
    score.value = *count / *run.operations;
  }
  if (!is_timed_loop && run.scored_by != harness::kScoredByProcessTime)
    run.notes.emplace_back("instructions were counted for the whole process, outside its marks too");
  run.scores = {score};
  if (simulates) {  // The process's usage is valgrind's.
    run.usage.clear();
    run.outcome.usage = {};
  }
  return run;
}

}  // namespace whyslow
