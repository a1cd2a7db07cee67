#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "workflows/measure/fixture.h"
#include "workflows/measure/harness/harness.h"
#include "workflows/measure/settings/settings.h"

namespace whyslow {

// Where one side runs. The first of a list is the base.
struct SideToRun {
  std::string name;  // "base", "head", "head2"
  fs::path root;     // The folder that commands run in; empty for the current one.
  std::string commit;
  std::vector<std::string> unset;  // Variables that its commands must not see.
  // Given a failed command and the end of its log, says what might help; may be unset.
  std::function<std::string(std::string_view)> advice;
};

// How one scored run is made.
struct RunConditions {
  std::optional<int> processor;            // The one that it shares with the other sides.
  int sides_at_once = 1;                   // The timeout is that many times as long.
  launch::Footprint* footprint = nullptr;  // Gets what the run and the scripts around it use.
};

// What a warm-up showed of a side's runs.
struct Habits {
  bool runs_well_together = false;
  bool uses_outside_server = false;
};

// Runs one case on one side, with its set-up, check and clean-up.
class Runner {
 public:
  // `benchmark` has its parameters filled in, and this side's command. Logs are `log_stem` plus an extension.
  Runner(Benchmark benchmark, SideToRun side, std::shared_ptr<harness::Harness> harness, harness::Selection selection,
         fs::path log_stem);

  // The harness's cases. Throws Failure when the program fails to list them, also after its set-up.
  std::vector<harness::Selection> list_cases();

  // The same case, with the same amount of work and scored in the same way, on another side. Throws as list_cases does.
  std::shared_ptr<Runner> on_side(SideToRun side, fs::path log_stem) const;

  // A failure of any step is in the result's status and detail.
  harness::ScoredRun score(const RunConditions& conditions = {});

  std::vector<std::set<ProfileKind>> profile_groups(const Settings& settings) const;
  // One profiled run of one of those groups; `request.command` is ignored. It returns what was collected also after a
  // crash or timeout, and throws Failure (benchmark_failed) when the set-up fails or the program cannot start.
  harness::ProfiledRun profile(profilers::Request request);

  // The files that one run, cut short after a few seconds, loads as code. Empty when it cannot run.
  std::vector<fs::path> mapped_code();

  launch::Command command() const;
  const Benchmark& benchmark() const { return benchmark_; }
  const SideToRun& side() const { return side_; }
  // The end of the logs of the step that failed last, indented for a message.
  const std::string& failure_log() const { return failure_log_; }

  void fix_iterations(std::uint64_t iterations) { iterations_ = iterations; }
  void set_timeout(Seconds timeout) { timeout_ = timeout; }
  // A run whose processes together hold more resident memory is ended, and has crashed.
  void set_memory_limit(double bytes) { memory_limit_ = bytes; }
  void set_input(fs::path file) { benchmark_.input = std::move(file); }

  Habits habits;

 private:
  harness::Invocation invocation_in(const fs::path& scratch, std::string_view log_name) const;
  launch::Command script_command(std::string_view step, const std::string& script) const;
  // Gives an empty text when the set-up and the clean-up went well, and else what went wrong.
  std::string in_fixture(const std::function<void(const RunningServers&)>& work,
                         const profilers::Request* profiling = nullptr);
  harness::ScoredRun score_and_check(const RunningServers& servers);
  harness::ScoredRun score_median(const RunningServers& servers);

  Benchmark benchmark_;
  SideToRun side_;
  std::shared_ptr<harness::Harness> harness_;
  harness::Selection selection_;
  fs::path log_stem_;
  Seconds timeout_;
  std::optional<std::uint64_t> iterations_;
  std::optional<double> memory_limit_;
  RunConditions conditions_;  // Of the scored run that is under way.
  std::map<std::set<ProfileKind>, std::deque<harness::ProfiledRun>>
      spare_profiles_;  // From a set-up that served several.
  unsigned runs_ = 0;
  std::string failure_log_;
};

}  // namespace whyslow
