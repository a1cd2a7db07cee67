#include "workflows/diagnose/diagnosis.h"

#include "support/lists.h"
#include "workflows/diagnose/experiments/causes.h"

namespace whyslow {

ProfiledCases diagnose_cases(const Measurement& measurement, const std::vector<revisions::BuiltSide>& sides,
                             const Settings& settings, const std::string& invocation, const RunFolderWriter& folder) {
  Profiling profiling = profile_cases(measurement, sides, settings, folder);
  for (auto& [at, explanation] : diagnose::find_causes(measurement, profiling, sides, settings, invocation))
    profiling.cases.at(at).explanation = std::move(explanation);
  return std::move(profiling.cases);
}

Run assemble_run(Result header, const Measurement& measurement, ProfiledCases&& profiled,
                 const AllocationCounts& allocations) {
  Run run{std::move(header)};
  run.result.cases = measurement.cases;
  add_each_once(run.result.warnings, measurement.warnings);
  add_each_once(run.result.warnings, allocations.warnings);
  for (auto& [at, of_case] : profiled) {
    run.captures[at] = std::move(of_case.profiles.captures);
    run.result.cases[at].profiles = std::move(of_case.profiles.summaries);
    run.result.cases[at].explanation = std::move(of_case.explanation);
  }
  for (const auto& [at, counted] : allocations.cases) {
    Case& entry = run.result.cases[at];
    for (const auto& [name, count] : counted.usage[kBase]) entry.base->usage[name] = count;
    for (const auto& [name, count] : counted.usage[kHead]) entry.head->usage[name] = count;
    entry.memory_changes.insert(entry.memory_changes.end(), counted.changes.begin(), counted.changes.end());
  }
  return run;
}

}  // namespace whyslow
