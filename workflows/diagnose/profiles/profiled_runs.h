#pragma once

#include <array>
#include <chrono>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "profilers/jvm/decisions.h"
#include "workflows/measure/measure.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow::diagnosis {

// The pooled profiles of one case.
struct CaseProfiles {
  CaseCaptures captures;
  std::vector<ProfileSummary> summaries;
};

// The profiled runs of one workload on both sides, which serve all its cases and phases.
class ProfiledRuns {
 public:
  // `measured` is the workload's main case. A backend may leave its own files below `recordings`.
  ProfiledRuns(const Case& measured, const CaseSource& source, const Settings& settings, fs::path recordings);

  // Runs until each side has this many profiles of where its time goes, in ABBA order. Gives up at `deadline`.
  using Clock = std::chrono::steady_clock;
  void profile_time(std::array<size_t, 2> wanted, Clock::time_point deadline = Clock::time_point::max());
  // The same for the kinds that need runs of their own, such as locks and allocations.
  void profile_evidence(size_t wanted);

  size_t time_runs(size_t side) const;
  // The usual length of one process on the slower side.
  Seconds run_length() const;
  // A sampling profiler needs some time to look, so a short benchmark gets more runs.
  size_t runs_to_fill(Seconds time) const;
  size_t runs_to_draw() const { return runs_to_fill(Seconds(0.25)); }
  std::vector<const Profile*> profiles(size_t side) const;

  // What a JIT compiler decided in each of the runs that time_runs() counts.
  std::span<const jvm::Decisions> decisions(size_t side) const;

  // Of one phase, or else of the whole, with paths relative to `roots`.
  CaseProfiles pooled(const std::optional<std::string>& phase, const BothSides<std::string>& roots) const;
  // What went wrong, and what limits the reading of the profiles.
  std::vector<std::string> remarks() const;

 private:
  struct Group {
    std::set<ProfileKind> kinds;
    std::map<ProfileKind, std::vector<Capture>> captures;
    std::vector<double> operations;
    std::vector<double> slowdowns;
    std::vector<jvm::Decisions> decisions;
    int failures = 0;
  };
  struct SideProfiles {
    std::shared_ptr<Runner> runner;  // Null where it cannot be profiled.
    bool timed_out = false;
    double run_ns = 0;
    double wait_ns = 0;         // The part of `run_ns` in which others had the processor.
    double operation_ns = 0;    // 0 where the score is not a time.
    std::vector<Group> groups;  // The first shows where the time goes.
  };

  void profile_group(size_t group, std::array<size_t, 2> wanted, Clock::time_point deadline);
  void profile_once(size_t side, Group& group);
  std::optional<double> slowdown_of(const harness::ProfiledRun& run, const SideProfiles& side) const;

  std::string title_;
  fs::path recordings_;
  std::optional<Scoring> scoring_;
  const Settings& settings_;
  std::array<SideProfiles, 2> sides_;
  bool several_cases_ = false;
  std::set<std::string> problems_;
};

}  // namespace whyslow::diagnosis
