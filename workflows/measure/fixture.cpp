#include "workflows/measure/fixture.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include "profilers/launch/process_tree.h"
#include "profilers/select/profiled_servers.h"
#include "support/interrupt.h"

namespace whyslow {
namespace {

std::optional<FailedStep> failure_of(std::string_view step, const launch::Outcome& outcome, const fs::path& log) {
  if (outcome.ok()) return std::nullopt;
  return FailedStep{fmt::format("--{} {}", step, outcome.describe()), log};
}

// All that the set-up starts lives as long as this.
class SetUp {
 public:
  launch::Outcome run(const launch::Command& command, const profilers::Request* profiling) {
    if (profiling == nullptr) {
      plain_.emplace(command).release();
      return plain_->wait();
    }
    profilers::Request request = *profiling;
    request.command = command;
    return profiled_.emplace(std::move(request)).set_up();
  }

  RunningServers servers() {
    const pid_t keeper = plain_ ? plain_->keeper_pid() : profiled_ ? profiled_->keeper_pid() : 0;
    if (keeper == 0 || launch::descendants_of(keeper).empty()) return {};
    return {keeper, profiled_ ? &*profiled_ : nullptr};
  }

 private:
  std::optional<launch::Process> plain_;
  std::optional<profilers::ProfiledServers> profiled_;
};

std::optional<FailedStep> clean_up(const FixtureSteps& steps) {
  const DeferredInterrupt deferred;
  return steps.cleanup ? failure_of("cleanup", launch::run(*steps.cleanup), steps.cleanup->output) : std::nullopt;
}

}  // namespace

std::optional<FailedStep> in_fixture(const FixtureSteps& steps,
                                     const std::function<void(const RunningServers&)>& work) {
  if (steps.cleanup) hold_interrupts();
  const absl::Cleanup release = [&] {
    if (steps.cleanup) release_interrupts();
  };
  std::optional<SetUp> setup(std::in_place);
  std::optional<FailedStep> failed;
  bool is_set_up = false;
  try {
    if (steps.setup) failed = failure_of("setup", setup->run(*steps.setup, steps.profiling), steps.setup->output);
    is_set_up = true;
    if (!failed) work(setup->servers());
  } catch (...) {
    if (!is_set_up) setup.reset();  // Or it would go on making what the clean-up removes.
    clean_up(steps);
    throw;
  }
  const std::optional<FailedStep> late = clean_up(steps);
  return failed ? failed : late;
}

std::vector<fs::path> code_of_servers(const RunningServers& servers) {
  if (servers.keeper == 0) return {};
  profilers::Modules modules;
  for (const pid_t pid : launch::descendants_of(servers.keeper)) {
    unwind::AddressSpace space;
    modules.add_all(space, pid, profilers::read_live_maps(pid, pid));
  }
  const std::set<fs::path> files = modules.files();
  return {files.begin(), files.end()};
}

std::map<std::string, double> usage_of_servers(const RunningServers& servers, const std::function<void()>& work) {
  std::optional<launch::TreeMeter> meter;
  if (servers.keeper != 0 && servers.profiled == nullptr) meter.emplace(servers.keeper);
  work();
  if (servers.keeper == 0) return {};
  const launch::Usage used = meter ? meter->read() : servers.profiled->usage();
  return {{"server_cpu_time", used.user_ns + used.system_ns}, {"server_peak_memory", used.peak_memory_bytes}};
}

}  // namespace whyslow
