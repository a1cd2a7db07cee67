#include "workflows/diagnose/profiles/allocation_counts.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/lists.h"
#include "support/progress.h"
#include "workflows/measure/gate.h"
#include "workflows/measure/stats/summary.h"
#include "workflows/measure/stats/verdict.h"
#include "workflows/measure/verdict_notes.h"

namespace whyslow {
namespace {

using Counts = std::map<std::string, double>;

Counts allocations_in(const Captures& captures, double operations) {
  const auto capture = captures.find(ProfileKind::alloc);
  if (capture == captures.end() || !capture->second.quality.unavailable.empty() || operations <= 0) return {};
  Counts counts;
  const Profile& profile = capture->second.profile;
  if (const auto type = profile.find_type(sample_type::alloc_count.name))
    counts["allocations"] = profile.total(*type) / operations;
  if (const auto type = profile.find_type(sample_type::alloc_bytes.name))
    counts["allocated_bytes"] = profile.total(*type) / operations;
  return counts;
}

bool profiles_show_more(const diagnosis::CaseProfiles& profiles) {
  const auto counts_of = [&](Side side) {
    for (const ProfileSummary& summary : profiles.summaries) {
      if (summary.kind != ProfileKind::alloc || summary.side != side || summary.operations.empty()) continue;
      // A pooled profile is the mean of its runs.
      return allocations_in(profiles.captures.of(side), stats::mean(summary.operations));
    }
    return Counts();
  };
  const Counts base = counts_of(kBase);
  return std::ranges::any_of(counts_of(kHead), [&](const auto& count) {
    return base.contains(count.first) && count.second > (1 + kLeastUsageChange) * base.at(count.first);
  });
}

SideRuns counted_runs(Runner& runner) {
  constexpr int kRuns = 4;  // The fewest that are not taken to vary by 10%.
  SideRuns runs;
  for (int number = 0; number < kRuns; ++number) {
    const harness::ProfiledRun run = runner.profile({.kinds = {ProfileKind::alloc}});
    const Counts counts = run.outcome.ok() ? allocations_in(run.captures, run.operations) : Counts();
    if (counts.empty()) return {};
    for (const auto& [name, count] : counts) runs.usage[name].push_back(count);
  }
  return runs;
}

bool reports_allocations(const std::vector<Case>& cases, std::size_t main) {
  if (cases[main].head->usage.contains("allocated_bytes")) return true;
  for (std::size_t at = main + 1; at < cases.size() && cases[at].secondary; ++at) {
    if (gate_of_score(cases[at]) == Gate::allocations) return true;
  }
  return false;
}

}  // namespace

AllocationCounts count_allocations(const Measurement& measurement, const ProfiledCases& profiled,
                                   const Settings& settings) {
  const std::vector<Case>& cases = measurement.cases;
  const bool of_all = std::ranges::count(settings.gate, Gate::allocations) > 0;
  AllocationCounts all;
  std::set<std::pair<std::size_t, std::size_t>> counted;  // Cases that one process prints share their counts.
  for (std::size_t at = 0; at < cases.size(); ++at) {
    const Case& entry = cases[at];
    const CaseSource& source = measurement.sources[at];
    if (entry.secondary || !entry.improvement || has_failed(entry) || reports_allocations(cases, at)) continue;
    if (!of_all && !(profiled.contains(at) && profiles_show_more(profiled.at(at).profiles))) continue;
    if (!counted.emplace(source.workload, source.head_side).second) continue;
    progress::stage("counting the allocations of " + case_title(entry));
    const SideRuns base = counted_runs(*source.base), head = counted_runs(*source.head);
    if (base.usage.empty() || head.usage.empty()) {
      add_once(all.warnings,
               fmt::format("The allocations of {} could not be counted, so they trip no gate.", case_title(entry)));
      continue;
    }
    AllocationCounts::OfCase& of_case = all.cases[at];
    for (const auto& [name, counts] : base.usage) of_case.usage[kBase][name] = stats::median(counts);
    for (const auto& [name, counts] : head.usage) of_case.usage[kHead][name] = stats::median(counts);
    of_case.changes = memory_changes(base, head, stats::kErrorBudget / static_cast<double>(cases.size()));
  }
  return all;
}

}  // namespace whyslow
