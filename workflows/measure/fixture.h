#pragma once

#include <functional>
#include <optional>
#include <string>

#include "profilers/recording/request.h"

// The set-up and the clean-up around runs of a benchmark.
namespace whyslow {

struct FixtureSteps {
  std::optional<launch::Command> setup, cleanup;
  // Set for profiled runs: the set-up's servers are then started under the profilers that this asks for.
  const profilers::Request* profiling = nullptr;
};

// What the set-up left running. Both are empty where that is nothing.
struct RunningServers {
  pid_t keeper = 0;  // The parent of them all.
  profilers::Servers* profiled = nullptr;
};

struct FailedStep {
  std::string problem;  // "--setup exited with status 1"
  fs::path log;
};

// Sets up, works, cleans up and ends the servers. It cleans up also after a failure or an interrupt, and gives the
// first step that failed.
std::optional<FailedStep> in_fixture(const FixtureSteps& steps, const std::function<void(const RunningServers&)>& work);

// The files that they have loaded as code.
std::vector<fs::path> code_of_servers(const RunningServers& servers);

// What the servers use while the work runs, under the names that result.json uses. Empty where there are none.
std::map<std::string, double> usage_of_servers(const RunningServers& servers, const std::function<void()>& work);

}  // namespace whyslow
