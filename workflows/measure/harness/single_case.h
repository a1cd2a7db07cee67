#pragma once

#include "collectors/results/results.h"
#include "workflows/measure/harness/harness.h"
#include "workflows/measure/harness/loop_finder.h"
#include "workflows/measure/harness/plain_program.h"

namespace whyslow::harness {

// A harness that can list its cases and run one to a process. A command in which it finds none is run as any program.
class SingleCaseHarness : public Harness {
 public:
  std::vector<Selection> list_cases(const Invocation& invocation) final;
  ScoredRun score(const Invocation& invocation) final;
  ProfiledRun profile(const Invocation& invocation, profilers::Request request) override;

 protected:
  struct ListedCase {
    Selection selection;
    std::string scope;        // Its package, file or test, for where names repeat.
    std::size_t program = 0;  // These two are the harness's own.
    std::string id;
  };
  enum class Purpose { score, profile };

  virtual std::vector<ListedCase> find_cases(const Invocation& invocation) = 0;
  virtual launch::Command command_for(const ListedCase& listed, const Invocation& invocation, Purpose purpose) = 0;
  // By default, what the program printed. Throws Failure.
  virtual results::Report report_of(const ListedCase& listed, const Invocation& invocation);
  virtual TimedLoop timed_loop(const ListedCase& listed, const Invocation& invocation) = 0;
  // Sets Score::without_waits of the main score, a time, where the way in which the harness timed it tells.
  virtual void take_out_waits(const ListedCase& /*listed*/, ScoredRun& /*run*/) {}
  // Where the harness can be given a count, that for the next runs.
  virtual std::optional<std::uint64_t> iterations_after(const ScoredRun& /*run*/, const ListedCase& /*listed*/) {
    return std::nullopt;
  }
  // Whether the loop's time, as the harness reports it, is the last part of the run.
  virtual bool ends_with_loop() const { return false; }

  // Null for a command without cases.
  const ListedCase* listed_case(const Invocation& invocation);
  ScoredRun score_of(const launch::Outcome& outcome, const ListedCase& listed, const Invocation& invocation);

 private:
  std::optional<std::vector<ListedCase>> cases_;
  std::unique_ptr<Harness> any_program_ = make_program();
};

// Runs a command that prepares or lists cases. Throws Failure (benchmark_failed) with the end of its log.
std::string output_of_listing(const launch::Command& command);

// Throws Failure where the file holds no results.
results::Report read_report(const fs::path& file);

}  // namespace whyslow::harness
