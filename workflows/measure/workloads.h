#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "workflows/measure/runner.h"
#include "workflows/measure/settings/settings.h"

namespace whyslow {

// One benchmark with one value for each parameter, and one case of its harness: what one process runs.
struct Workload {
  std::string name;
  std::map<std::string, std::string> params;
  Benchmark benchmark;                           // Its limits and threshold.
  std::vector<std::shared_ptr<Runner>> runners;  // For each side; null where that side lacks the case.
  std::vector<std::string> commits;              // For each side.
  std::string filter;     // For the cases that the program prints, which are known only once it has run.
  double error_rate = 0;  // Its part of the error budget. Each shard has an equal part of the whole.
};

// "NAME/CASE", either of the two alone, or else the command.
std::string case_name(const Benchmark& benchmark, const harness::Selection& selection);

// The workloads that pass the filter and belong to this shard. It runs a program only to list its cases. Throws
// Failure when the filter leaves none in any shard.
std::vector<Workload> plan_workloads(const Settings& settings, const std::vector<SideToRun>& sides,
                                     const fs::path& log_folder);

}  // namespace whyslow
