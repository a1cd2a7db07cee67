#include "workflows/measure/harness/plain_program.h"

#include <algorithm>

#include "profilers/select/profilers.h"
#include "support/failure.h"
#include "workflows/measure/harness/marks.h"
#include "workflows/measure/harness/reported.h"

namespace whyslow::harness {
namespace {

// Empty where it is too long to be a report, as the uncut log for a --check can be.
std::string output_of(const launch::Command& command) {
  constexpr std::uintmax_t kLongestOutput = 64 << 20;
  std::error_code unreadable;
  return fs::file_size(command.output, unreadable) <= kLongestOutput ? read_file(command.output) : "";
}

class Program : public Harness {
 public:
  explicit Program(bool listens) : listens_(listens) {}

  ScoredRun score(const Invocation& invocation) override {
    MarksReader reader(marks_file(invocation));
    const launch::Outcome outcome = launch::run(command_for(invocation));
    return score_of(outcome, reader.finish(outcome.elapsed_ns), invocation);
  }

  ProfiledRun profile(const Invocation& invocation, profilers::Request request) override {
    MarksReader reader(marks_file(invocation));
    request.command = command_for(invocation);
    request.phase_at = [&](std::uint64_t time) { return reader.phase_at(time); };
    profilers::Recording recording = profilers::record(request);
    Marks marks = reader.finish(recording.outcome.elapsed_ns);
    ProfiledRun run{recording.outcome, std::move(recording.captures), marks.operations > 0 ? marks.operations : 1,
                    recording.timed_ns > 0 ? recording.timed_ns : recording.outcome.elapsed_ns};
    run.decisions = std::move(recording.decisions);
    if (marks.has_measured_part()) {
      keep_marked_part(marks, run);
    } else if (const ScoredRun scored = score_of(run.outcome, std::move(marks), invocation);
               scored.scored_by != kScoredByProcessTime) {
      fit_to_reported_scores(scored.scores, run);
    }
    return run;
  }

 private:
  static fs::path marks_file(const Invocation& invocation) { return invocation.scratch / "marks"; }

  launch::Command command_for(const Invocation& invocation) const {
    launch::Command command = invocation.command;
    command.environment[kMarksVariable] = marks_file(invocation);
    if (command.follow_activity) command.environment[kWaitsVariable] = "1";
    if (!listens_) command.unset.emplace_back(kMarksVariable);
    return command;
  }

  ScoredRun score_of(const launch::Outcome& outcome, Marks marks, const Invocation& invocation) {
    ScoredRun run{.outcome = outcome};
    if (!outcome.ok()) return run;
    const bool has_marks = marks.has_measured_part() || !marks.invalid.empty() || !marks.latencies.empty();
    const std::string output = listens_ ? output_of(invocation.command) : "";
    try {
      if (const auto report = may_print_results_ && !has_marks ? results::parse(output, "its output") : std::nullopt) {
        add_report(*report, false, run);
        return run;
      }
    } catch (const Failure& damaged) {
      run.status = Status::incorrect;
      run.detail = std::string("printed results that cannot be read (--harness time ignores them): ") + damaged.what();
      return run;
    }
    may_print_results_ = false;  // Searching a long output again would use up the budget.
    if (listens_) run.output_hash = std::hash<std::string>()(output);
    score_marks(std::move(marks), run);
    return run;
  }

  static void keep_marked_part(const Marks& marks, ProfiledRun& run) {
    run.elapsed_ns = marks.measured_ns;
    run.phase_ns.insert(marks.phase_ns.begin(), marks.phase_ns.end());
    keep_phases(run.captures, [&](std::string_view phase) {
      return phase == kMeasuredPhase || run.phase_ns.contains(std::string(phase));
    });
  }

  static void fit_to_reported_scores(const std::vector<Score>& scores, ProfiledRun& run) {
    if (scores.empty()) return;
    run.several_cases = std::ranges::count(scores, false, &Score::secondary) > 1;
    if (run.several_cases) {
      add_note(run.captures, "The profile covers all the cases that the program runs. Give it one to run.");
    } else if (const auto each = nanoseconds_per_operation(scores.front())) {
      run.operations = run.elapsed_ns / *each;
      add_note(run.captures, "The profile covers the whole process, with the harness's set-up.");
    }
  }

  bool listens_;
  bool may_print_results_ = true;
};

}  // namespace

std::unique_ptr<Harness> make_program() { return std::make_unique<Program>(true); }
std::unique_ptr<Harness> make_timed_program() { return std::make_unique<Program>(false); }

}  // namespace whyslow::harness
