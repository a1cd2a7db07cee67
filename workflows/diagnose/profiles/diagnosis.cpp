#include "workflows/diagnose/profiles/diagnosis.h"

#include <algorithm>
#include <cmath>

#include "support/progress.h"
#include "workflows/build/changes/find_changes.h"
#include "workflows/diagnose/explain/explain.h"
#include "workflows/diagnose/profiles/profiled_runs.h"

namespace whyslow {
namespace {

using diagnosis::ProfiledRuns;

// A change must be this many standard errors to stand out of a function's noise.
constexpr double kErrorsToStandOut = 5;
constexpr Seconds kSampleInterval{0.001};
constexpr Seconds kTimeToExplain{0.6};  // A side. Less gives too few samples to tell lines apart.
constexpr Seconds kMostTimeToExplain{4};
constexpr size_t kMostRunsForModes = 24;
// Four runs give a useful interval. Longer runs have the samples to make up for fewer.
constexpr Seconds kLongRun{3};
constexpr Seconds kVeryLongRun{15};

// One workload, and the cases that its profiles serve.
struct Subject {
  ProfiledRuns runs;
  size_t head_side;
  Seconds budget;
  std::vector<size_t> cases;
};

// Fixed before the first run, since looking again after each batch would spoil the findings' intervals.
size_t runs_to_explain(const Case& entry, const ProfiledRuns& runs) {
  const Seconds length = runs.run_length();
  const size_t fewest = std::max<size_t>(length < kLongRun       ? 4
                                         : length < kVeryLongRun ? 3
                                                                 : 2,
                                         runs.runs_to_fill(kTimeToExplain));
  const double change = std::log(entry.head->median / entry.base->median);
  const double variance = kSampleInterval / length + std::pow(std::max(entry.base->spread, entry.head->spread), 2);
  const double wanted = 2 * variance * std::pow(kErrorsToStandOut / change, 2);
  return std::max<size_t>(fewest, wanted > 0 ? std::min<double>(wanted, runs.runs_to_fill(kMostTimeToExplain)) : 0);
}

bool has_something_to_explain(const Case& entry) {
  return explain::time_changed(entry) || explain::peak_memory_grew(entry) || explain::mode_side(entry);
}

// Where a JIT compiler treated the sides, or the fast and the slow runs, differently.
std::vector<std::string> jit_remarks(const Case& entry, const explain::Answer& answer, const ProfiledRuns& runs) {
  std::vector<std::string> remarks;
  if (explain::time_changed(entry))
    remarks = jvm::differing_decisions(runs.decisions(0), "the base", runs.decisions(1), "the head");
  if (answer.explanation.mode_runs[0].empty()) return remarks;
  const auto of_side = runs.decisions(explain::mode_side(entry).value_or(kHead));
  std::array<std::vector<jvm::Decisions>, 2> of_mode;
  for (const size_t mode : {0, 1}) {
    for (const size_t run : answer.explanation.mode_runs[mode]) of_mode[mode].push_back(of_side[run]);
  }
  std::ranges::copy(jvm::differing_decisions(of_mode[1], "the slow runs", of_mode[0], "the fast runs"),
                    std::back_inserter(remarks));
  return remarks;
}

class Diagnosis {
 public:
  Diagnosis(Run& run, const std::vector<revisions::BuiltSide>& sides) : run_(run), sides_(sides) {}

  void choose_subjects(const std::vector<CaseSource>& sources, const Settings& settings, const fs::path& logs) {
    const std::vector<Case>& cases = run_.result.cases;
    std::map<std::pair<size_t, size_t>, std::vector<size_t>> by_process;
    for (size_t at = 0; at < cases.size(); ++at) {
      const bool is_timed_phase = cases[at].phase && cases[at].unit == "ns/op";
      if (sources[at].main || is_timed_phase) by_process[{sources[at].workload, sources[at].head_side}].push_back(at);
    }
    // An only workload always gets its flame graphs, and growth is fitted from a profile of every size.
    const bool has_params =
        std::ranges::any_of(settings.benchmarks, [](const Benchmark& one) { return !one.params.empty(); });
    for (auto& [process, members] : by_process) {
      const size_t first = members.front();
      const bool is_always_drawn = by_process.size() == 1 || (has_params && !cases[first].params.empty());
      std::erase_if(members,
                    [&](size_t at) { return at != first && !cases[at].phase && !has_something_to_explain(cases[at]); });
      const auto wanted = [&](size_t at) { return has_something_to_explain(cases[at]); };
      const std::shared_ptr<Runner>& runner = sources[first].head ? sources[first].head : sources[first].base;
      if (!runner || (!is_always_drawn && std::ranges::none_of(members, wanted))) continue;
      if (has_failed(cases[first]) && cases[first].base && !explain::time_changed(cases[first])) continue;
      const fs::path recordings = logs / "recordings" / ("case-" + std::to_string(first + 1));
      subjects_.push_back({ProfiledRuns(cases[first], sources[first], settings, recordings), sources[first].head_side,
                           runner->benchmark().budget, members});
    }
  }

  std::map<size_t, changes::Changes> carry_out(const RunFolderWriter& folder) && {
    if (subjects_.empty()) return {};
    progress::stage("profiling");
    for (Subject& subject : subjects_) profile_first(subject);
    compare_sides();
    bool profiled_more = false;
    for (Subject& subject : subjects_) profiled_more |= profile_until_modes_are_caught(subject);
    if (profiled_more) {
      compare_sides();  // The further runs may have met further functions and lines.
      for (Subject& subject : subjects_) explain_cases(subject);
    }
    if (!changes_.empty()) folder.write(kChangesFile, changes::to_json(changes_.begin()->second));
    return std::move(changes_);
  }

 private:
  void profile_first(Subject& subject) const {
    const auto any_case = [&](auto is) {
      return std::ranges::any_of(subject.cases, [&](size_t at) { return is(run_.result.cases[at]); });
    };
    size_t runs = subject.runs.runs_to_draw();
    for (const size_t at : subject.cases) {
      if (explain::time_changed(run_.result.cases[at]))
        runs = std::max(runs, runs_to_explain(run_.result.cases[at], subject.runs));
    }
    subject.runs.profile_time({runs, runs});
    const bool needs_evidence = any_case(explain::time_changed) || any_case(explain::peak_memory_grew);
    subject.runs.profile_evidence(needs_evidence && subject.runs.run_length() < kVeryLongRun ? 2 : 1);
  }

  void compare_sides() {
    if (sides_.size() < 2) return;
    progress::stage("comparing the code");
    std::map<size_t, std::array<std::vector<const Profile*>, 2>> profiles;
    for (const Subject& subject : subjects_) {
      for (const size_t side : {0, 1})
        std::ranges::copy(subject.runs.profiles(side), std::back_inserter(profiles[subject.head_side][side]));
    }
    for (const auto& [head, of_sides] : profiles) {
      changes_[head] = changes::find_changes({sides_.front(), of_sides[0]}, {sides_[head], of_sides[1]});
    }
  }

  // Gives how many runs each side should have, which is what it has once each of its modes is caught.
  std::array<size_t, 2> explain_cases(const Subject& subject) {
    const changes::Changes none;
    const changes::Changes& changes = sides_.size() < 2 ? none : changes_.at(subject.head_side);
    const revisions::BuiltSide& head = sides_[std::min(subject.head_side, sides_.size() - 1)];
    const std::array<std::string, 2> roots{changes.base_root.empty() ? sides_.front().root.string() : changes.base_root,
                                           changes.head_root.empty() ? head.root.string() : changes.head_root};
    const size_t most = std::max(kMostRunsForModes, subject.runs.runs_to_fill(kMostTimeToExplain));
    std::array<size_t, 2> wanted{subject.runs.time_runs(0), subject.runs.time_runs(1)};
    for (const size_t at : subject.cases) {
      Case& entry = run_.result.cases[at];
      run_.captures[at] = subject.runs.captures_for(entry, roots);
      const explain::Answer answer = explain::explain({entry, run_.captures[at], changes});
      entry.explanation = answer.explanation;
      const auto remark = [&](const std::vector<std::string>& more) {
        std::ranges::copy(more, std::back_inserter(entry.explanation.remarks));
      };
      if (!entry.phase) {
        remark(jit_remarks(entry, answer, subject.runs));
        remark(subject.runs.remarks());
        if (explain::time_changed(entry)) remark(changes.remarks);
      }
      for (const size_t side : {0, 1}) {
        const bool for_modes = answer.wants_more_modes && explain::mode_side(entry) == kSides[side];
        const size_t runs = subject.runs.time_runs(side);
        if (for_modes) wanted[side] = std::min(runs + std::max<size_t>(runs / 2, 2), most);
      }
    }
    return wanted;
  }

  bool profile_until_modes_are_caught(Subject& subject) {
    const auto deadline =
        ProfiledRuns::Clock::now() + std::chrono::duration_cast<ProfiledRuns::Clock::duration>(subject.budget / 2);
    const auto runs_made = [&] { return subject.runs.time_runs(0) + subject.runs.time_runs(1); };
    const size_t at_first = runs_made();
    for (size_t before = 0; before != runs_made();) {
      before = runs_made();
      const std::array<size_t, 2> wanted = explain_cases(subject);
      if (wanted[0] + wanted[1] > before && before == at_first) progress::stage("profiling further");
      subject.runs.profile_time(wanted, deadline);
    }
    return runs_made() > at_first;
  }

  Run& run_;
  const std::vector<revisions::BuiltSide>& sides_;
  std::vector<Subject> subjects_;
  std::map<size_t, changes::Changes> changes_;  // By head.
};

}  // namespace

std::map<size_t, changes::Changes> profile_cases(Run& run, const std::vector<CaseSource>& sources,
                                                 const std::vector<revisions::BuiltSide>& sides,
                                                 const Settings& settings, const RunFolderWriter& folder) {
  Diagnosis diagnosis(run, sides);
  diagnosis.choose_subjects(sources, settings, folder.logs());
  return std::move(diagnosis).carry_out(folder);
}

}  // namespace whyslow
