#pragma once

#include <map>
#include <string>

#include "collectors/results/results.h"
#include "workflows/measure/harness/harness.h"

namespace whyslow::harness {

// The result of the fork that had certain parameters.
struct JmhFork {
  results::Report report;  // Without scores where the fork failed.
  std::string failure;
  std::size_t number = 0;  // Among the forks of the run.
  double workers = 1;
};

// From JMH's JSON file, and for a failure from its console output.
JmhFork read_jmh_fork(const fs::path& json, const fs::path& console, const std::map<std::string, std::string>& params);

// The figures of JMH's gc profiler become usage. They remain scores too if the user asked for that profiler.
void add_jmh_scores(JmhFork fork, bool keep_gc_scores, ScoredRun& run);

}  // namespace whyslow::harness
