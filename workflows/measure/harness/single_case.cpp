#include "workflows/measure/harness/single_case.h"

#include <fmt/core.h>

#include <algorithm>

#include "profilers/select/profilers.h"
#include "support/failure.h"
#include "support/text.h"
#include "workflows/measure/harness/reported.h"

namespace whyslow::harness {

std::string output_of_listing(const launch::Command& command) {
  launch::Command whole = command;
  whole.limit_logs = false;
  if (const launch::Outcome outcome = launch::run(whole); !outcome.ok()) {
    throw Failure(fmt::format("{} {}\n{}{}", shell_line(command.words), outcome.describe(), last_lines(command.output),
                              last_lines(command.errors)),
                  ExitStatus::benchmark_failed);
  }
  return read_file(command.output);
}

results::Report read_report(const fs::path& file) {
  auto report = results::parse(read_file(file), "its results");
  if (!report || report->scores.empty()) throw Failure("it reported none");
  return std::move(*report);
}

std::vector<Selection> SingleCaseHarness::list_cases(const Invocation& invocation) {
  cases_ = find_cases(invocation);
  std::map<std::string, std::set<std::string>> scopes;
  for (const ListedCase& listed : *cases_) scopes[listed.selection.name].insert(listed.scope);
  std::vector<Selection> selections;
  for (ListedCase& listed : *cases_) {
    if (scopes[listed.selection.name].size() > 1) listed.selection.params["in"] = listed.scope;
    selections.push_back(listed.selection);
  }
  return selections.empty() ? std::vector{Selection{}} : selections;
}

const SingleCaseHarness::ListedCase* SingleCaseHarness::listed_case(const Invocation& invocation) {
  if (invocation.selection.name.empty()) return nullptr;
  if (!cases_) list_cases(invocation);
  const auto found = std::ranges::find(*cases_, invocation.selection, &ListedCase::selection);
  if (found == cases_->end())
    throw Failure(fmt::format("it has no case {}", invocation.selection.name), ExitStatus::benchmark_failed);
  return &*found;
}

results::Report SingleCaseHarness::report_of(const ListedCase& /*listed*/, const Invocation& invocation) {
  return read_report(invocation.command.output);
}

ScoredRun SingleCaseHarness::score(const Invocation& invocation) {
  const ListedCase* listed = listed_case(invocation);
  if (listed == nullptr) return any_program_->score(invocation);
  return score_of(launch::run(command_for(*listed, invocation, Purpose::score)), *listed, invocation);
}

ScoredRun SingleCaseHarness::score_of(const launch::Outcome& outcome, const ListedCase& listed,
                                      const Invocation& invocation) {
  ScoredRun run{.outcome = outcome};
  if (!outcome.ok()) return run;
  try {
    const results::Report report = report_of(listed, invocation);
    add_report(report, true, run);
    const results::Score& main = report.scores.at(0);
    if (main.operations > 0) run.operations = main.operations;
    const Score& score = run.scores.front();
    if (score.status == Status::ok && score.unit == "ns/op" && !outcome.activity.timeline.empty())
      take_out_waits(listed, run);
    if (!invocation.iterations) run.iterations = iterations_after(run, listed);
  } catch (const Failure& failure) {
    run.status = Status::incorrect;
    run.detail = std::string("gave no score: ") + failure.what();
  }
  return run;
}

ProfiledRun SingleCaseHarness::profile(const Invocation& invocation, profilers::Request request) {
  const ListedCase* listed = listed_case(invocation);
  if (listed == nullptr) return any_program_->profile(invocation, std::move(request));
  request.command = command_for(*listed, invocation, Purpose::profile);
  TimedLoop loop = timed_loop(*listed, invocation);
  LoopFinder finder(loop.is_running);
  request.phase_at = [&](std::uint64_t time) { return finder.slice_at(time); };
  // The wall profile tells how long the loop ran, and so how many operations the other profiles hold.
  const bool finds_loop = request.backend != profilers::Backend::gperftools;
  const bool adds_wall = finds_loop && request.kinds.insert(ProfileKind::wall).second;
  profilers::Recording recording = profilers::record(request);
  ProfiledRun run{recording.outcome, std::move(recording.captures)};

  const ScoredRun scored = score_of(run.outcome, *listed, invocation);
  const auto each = scored.scores.empty() ? std::nullopt : nanoseconds_per_operation(scored.scores.front());
  if (each && ends_with_loop()) loop.last_ns = *each * scored.operations.value_or(0);
  if (finds_loop) run.elapsed_ns = LoopFinder::keep_loop(loop, run.captures);
  if (adds_wall) run.captures.erase(ProfileKind::wall);
  if (run.elapsed_ns <= 0) {
    run.elapsed_ns = run.outcome.elapsed_ns;
    add_note(run.captures, "The timed loop was not seen, so the profile covers the whole process, with its set-up.");
  }
  if (each) run.operations = run.elapsed_ns / *each;
  return run;
}

}  // namespace whyslow::harness
