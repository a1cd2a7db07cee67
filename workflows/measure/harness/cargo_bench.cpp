// Criterion and libtest, through `cargo bench` or one of the programs that it built.

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"
#include "support/words.h"
#include "workflows/measure/harness/command_words.h"
#include "workflows/measure/harness/hand_over.h"
#include "workflows/measure/harness/harnesses.h"
#include "workflows/measure/harness/reported.h"
#include "workflows/measure/harness/single_case.h"

namespace whyslow::harness {
namespace {

bool has_criterion(const fs::path& program) { return program_holds(program, {"CRITERION_HOME"}); }
bool has_libtest(const fs::path& program) { return program_holds(program, {"RUST_TEST_THREADS"}); }

// The position of "bench" in `cargo bench`.
std::optional<std::size_t> cargo_bench_position(const launch::Command& command) {
  const std::size_t at = started_program(command).position;
  if (fs::path(command.words[at]).filename() != "cargo") return std::nullopt;
  const auto verb = std::find_if(command.words.begin() + at, command.words.end(),
                                 [](const std::string& word) { return is_one_of(word, "bench run test r t"); });
  return verb == command.words.end() || *verb != "bench" ? std::nullopt
                                                         : std::optional<std::size_t>(verb - command.words.begin());
}

class CargoBench : public SingleCaseHarness {
 public:
  std::optional<std::vector<fs::path>> code_files(const launch::Command& /*command*/) override {
    std::vector<fs::path> files;
    for (const Program& program : programs_) files.push_back(program.file);
    return files;
  }

 private:
  struct Program {
    launch::Command command;
    fs::path file;
    std::size_t first_argument = 0;
    bool is_criterion = false;
    bool takes_whole_seconds = false;  // Criterion before 0.4.
  };

  std::vector<launch::Command> programs_of(const launch::Command& typed) {
    const auto verb = cargo_bench_position(typed);
    if (!verb) return {{typed.words, typed.folder}};
    launch::Command tool = typed;
    tool.words.insert(
        tool.words.begin() + *verb + 1,
        {"--config", fmt::format("target.'cfg(all())'.runner=['sh', '{}']", hand_over_.script().string())});
    // One line for each error, so that the end of the log names all that a variant lacks.
    if (!option_value(tool.words, "--message-format"))
      tool.words.insert(tool.words.begin() + *verb + 1, "--message-format=short");
    return hand_over_.run(tool);
  }

  // Criterion would compare each run with the one before, which it keeps in the target folder.
  static launch::Command command_of(const Program& program, const Invocation& invocation) {
    launch::Command command = command_of_program(program.command, invocation);
    command.environment["CRITERION_HOME"] = invocation.scratch / "criterion";
    return command;
  }

  std::vector<ListedCase> find_cases(const Invocation& invocation) override {
    programs_.clear();
    for (launch::Command& command : programs_of(invocation.command)) {
      const auto [position, file] = started_program(command);
      programs_.push_back(
          {std::move(command), file, position + 1, has_criterion(file), program_holds(file, {"/criterion-0.3."})});
    }
    // Nothing says how another harness lists its cases.
    if (!std::ranges::all_of(programs_, [](const Program& one) { return one.is_criterion || has_libtest(one.file); }))
      return {};
    std::vector<ListedCase> cases;
    for (std::size_t program = 0; program < programs_.size(); ++program) {
      launch::Command listing = command_of(programs_[program], invocation);
      listing.words.emplace_back("--list");
      const std::string output = output_of_listing(listing), file = programs_[program].file.filename();
      for (const std::string_view line : split(output, "\n")) {
        if (line.ends_with(": bench") || line.ends_with(": benchmark"))
          cases.push_back({{std::string(line.substr(0, line.rfind(':')))}, file.substr(0, file.rfind('-')), program});
      }
    }
    return cases;
  }

  launch::Command command_for(const ListedCase& listed, const Invocation& invocation, Purpose /*purpose*/) override {
    const Program& program = programs_[listed.program];
    launch::Command command = command_of(program, invocation);
    std::vector<std::string>& words = command.words;
    remove_operands(words, program.first_argument,
                    "-Z -c -s -b --color --colour --skip --format --logfile --test-threads --save-baseline --baseline "
                    "--baseline-lenient --load-baseline --sample-size --warm-up-time --measurement-time --nresamples "
                    "--noise-threshold --confidence-level --significance-level --plotting-backend --output-format");
    std::erase_if(words, [](const std::string& word) { return is_one_of(word, "--exact --noplot"); });
    if (!program.is_criterion) {
      words.insert(words.end(), {"--exact", listed.selection.name});
      return command;
    }
    // Its defaults take 8 s, and then resample for more. The same time says more when it is spread over processes.
    add_unless_given(words, "--warm-up-time", program.takes_whole_seconds ? "1" : "0.1");
    add_unless_given(words, "--measurement-time", program.takes_whole_seconds ? "1" : "0.3");
    add_unless_given(words, "--sample-size", "10");
    add_unless_given(words, "--nresamples", "1001");
    words.insert(words.end(), {"--noplot", "--", pattern_for_exactly(listed.selection.name)});
    return command;
  }

  // libtest doubles its batches until they agree, for up to three seconds. It reports the median of the last 50, which
  // take five sixths of the last round, and that round half of the run.
  void take_out_waits(const ListedCase& listed, ScoredRun& run) override {
    constexpr double kBatchShare = 1.0 / 50 * 5 / 6 / 2;
    if (!programs_[listed.program].is_criterion) take_waits_out_of_median(run.scores.front(), kBatchShare, run.outcome);
  }

  TimedLoop timed_loop(const ListedCase& /*listed*/, const Invocation& /*invocation*/) override {
    return {{"criterion::bencher::", "test::bench::iter", "test::bench::ns_iter_inner", "test::bench::Bencher::iter"},
            "__libc_start_main"};
  }

  HandOver hand_over_;
  std::vector<Program> programs_;
};

}  // namespace

// Without --bench, such a program only tests its benchmarks.
bool is_cargo_bench(const launch::Command& command) {
  if (cargo_bench_position(command)) return true;
  const fs::path program = started_program(command).path;
  return std::ranges::count(command.words, "--bench") > 0 && fs::path(program).filename() != "cargo" &&
         (has_criterion(program) || has_libtest(program));
}

std::unique_ptr<Harness> make_cargo_bench() { return std::make_unique<CargoBench>(); }

}  // namespace whyslow::harness
