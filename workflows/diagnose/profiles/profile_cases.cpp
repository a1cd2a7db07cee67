#include "workflows/diagnose/profiles/profile_cases.h"

#include <algorithm>
#include <cmath>

#include "support/progress.h"
#include "workflows/build/changes/find_changes.h"
#include "workflows/diagnose/explain/explain.h"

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
struct ProfiledWorkload {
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

class CaseProfiler {
 public:
  CaseProfiler(const std::vector<Case>& cases, const std::vector<revisions::BuiltSide>& sides)
      : cases_(cases), sides_(sides) {}

  void choose_workloads(const std::vector<CaseSource>& sources, const Settings& settings, const fs::path& logs) {
    std::map<std::pair<size_t, size_t>, std::vector<size_t>> by_process;
    for (size_t at = 0; at < cases_.size(); ++at) {
      const bool is_timed_phase = cases_[at].phase && cases_[at].unit == "ns/op";
      if (sources[at].main || is_timed_phase) by_process[{sources[at].workload, sources[at].head_side}].push_back(at);
    }
    // An only workload always gets its flame graphs, and growth is fitted from a profile of every size.
    const bool has_params =
        std::ranges::any_of(settings.benchmarks, [](const Benchmark& one) { return !one.params.empty(); });
    for (auto& [process, members] : by_process) {
      const size_t first = members.front();
      const bool is_always_drawn = by_process.size() == 1 || (has_params && !cases_[first].params.empty());
      std::erase_if(members, [&](size_t at) {
        return at != first && !cases_[at].phase && !has_something_to_explain(cases_[at]);
      });
      const auto wanted = [&](size_t at) { return has_something_to_explain(cases_[at]); };
      const std::shared_ptr<Runner>& runner = sources[first].head ? sources[first].head : sources[first].base;
      if (!runner || (!is_always_drawn && std::ranges::none_of(members, wanted))) continue;
      if (has_failed(cases_[first]) && cases_[first].base && !explain::time_changed(cases_[first])) continue;
      const fs::path recordings = logs / "recordings" / ("case-" + std::to_string(first + 1));
      workloads_.push_back({ProfiledRuns(cases_[first], sources[first], settings, recordings), sources[first].head_side,
                            runner->benchmark().budget, members});
    }
  }

  Profiling run(const RunFolderWriter& folder) && {
    if (workloads_.empty()) return {};
    progress::stage("profiling");
    for (ProfiledWorkload& workload : workloads_) profile_first(workload);
    compare_sides();
    bool profiled_more = false;
    for (ProfiledWorkload& workload : workloads_) profiled_more |= profile_until_modes_are_caught(workload);
    if (profiled_more) {
      compare_sides();  // The further runs may have met further functions and lines.
      for (ProfiledWorkload& workload : workloads_) explain_cases(workload);
    }
    if (!changes_.empty()) folder.write(kChangesFile, changes::to_json(changes_.begin()->second));
    return {std::move(profiled_), std::move(changes_)};
  }

 private:
  void profile_first(ProfiledWorkload& workload) const {
    const auto any_case = [&](auto is) {
      return std::ranges::any_of(workload.cases, [&](size_t at) { return is(cases_[at]); });
    };
    size_t runs = workload.runs.runs_to_draw();
    for (const size_t at : workload.cases) {
      if (explain::time_changed(cases_[at])) runs = std::max(runs, runs_to_explain(cases_[at], workload.runs));
    }
    workload.runs.profile_time({runs, runs});
    const bool needs_evidence = any_case(explain::time_changed) || any_case(explain::peak_memory_grew);
    workload.runs.profile_evidence(needs_evidence && workload.runs.run_length() < kVeryLongRun ? 2 : 1);
  }

  void compare_sides() {
    if (sides_.size() < 2) return;
    progress::stage("comparing the code");
    std::map<size_t, std::array<std::vector<const Profile*>, 2>> profiles;
    for (const ProfiledWorkload& workload : workloads_) {
      for (const size_t side : {0, 1})
        std::ranges::copy(workload.runs.profiles(side), std::back_inserter(profiles[workload.head_side][side]));
    }
    for (const auto& [head, of_sides] : profiles) {
      changes_[head] = changes::find_changes({sides_.front(), of_sides[0]}, {sides_[head], of_sides[1]});
    }
  }

  // Gives how many runs each side should have, which is what it has once each of its modes is caught.
  std::array<size_t, 2> explain_cases(const ProfiledWorkload& workload) {
    const changes::Changes none;
    const changes::Changes& changes = sides_.size() < 2 ? none : changes_.at(workload.head_side);
    const revisions::BuiltSide& head = sides_[std::min(workload.head_side, sides_.size() - 1)];
    const std::array<std::string, 2> roots{changes.base_root.empty() ? sides_.front().root.string() : changes.base_root,
                                           changes.head_root.empty() ? head.root.string() : changes.head_root};
    const size_t most = std::max(kMostRunsForModes, workload.runs.runs_to_fill(kMostTimeToExplain));
    std::array<size_t, 2> wanted{workload.runs.time_runs(0), workload.runs.time_runs(1)};
    for (const size_t at : workload.cases) {
      const Case& entry = cases_[at];
      ProfiledCase& profiled = profiled_[at];
      profiled.profiles = workload.runs.pooled(entry.phase, roots);
      const explain::Answer answer =
          explain::explain({entry, profiled.profiles.captures, profiled.profiles.summaries, changes});
      profiled.explanation = answer.explanation;
      const auto remark = [&](const std::vector<std::string>& more) {
        std::ranges::copy(more, std::back_inserter(profiled.explanation.remarks));
      };
      if (!entry.phase) {
        remark(jit_remarks(entry, answer, workload.runs));
        remark(workload.runs.remarks());
        if (explain::time_changed(entry)) remark(changes.remarks);
      }
      for (const size_t side : {0, 1}) {
        const bool for_modes = answer.wants_more_modes && explain::mode_side(entry) == kSides[side];
        const size_t runs = workload.runs.time_runs(side);
        if (for_modes) wanted[side] = std::min(runs + std::max<size_t>(runs / 2, 2), most);
      }
    }
    return wanted;
  }

  bool profile_until_modes_are_caught(ProfiledWorkload& workload) {
    const auto deadline =
        ProfiledRuns::Clock::now() + std::chrono::duration_cast<ProfiledRuns::Clock::duration>(workload.budget / 2);
    const auto runs_made = [&] { return workload.runs.time_runs(0) + workload.runs.time_runs(1); };
    const size_t at_first = runs_made();
    for (size_t before = 0; before != runs_made();) {
      before = runs_made();
      const std::array<size_t, 2> wanted = explain_cases(workload);
      if (wanted[0] + wanted[1] > before && before == at_first) progress::stage("profiling further");
      workload.runs.profile_time(wanted, deadline);
    }
    return runs_made() > at_first;
  }

  const std::vector<Case>& cases_;
  const std::vector<revisions::BuiltSide>& sides_;
  std::vector<ProfiledWorkload> workloads_;
  ProfiledCases profiled_;
  std::map<size_t, changes::Changes> changes_;  // By head.
};

}  // namespace

Profiling profile_cases(const Measurement& measurement, const std::vector<revisions::BuiltSide>& sides,
                        const Settings& settings, const RunFolderWriter& folder) {
  CaseProfiler profiler(measurement.cases, sides);
  profiler.choose_workloads(measurement.sources, settings, folder.logs());
  return std::move(profiler).run(folder);
}

}  // namespace whyslow
