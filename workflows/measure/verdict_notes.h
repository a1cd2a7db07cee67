#pragma once

#include "workflows/measure/comparisons.h"

// What a verdict alone does not say. Each function takes a judged case, and may withdraw its verdict.
namespace whyslow {

// Scores of different kinds, such as a marked region and a whole process, cannot be compared.
void refuse_unlike_scores(Case& entry, const SideRuns& base, const SideRuns& head);

// The cost of an iteration may grow with their count, or shrink with it, at most in proportion. A verdict that the
// sides' unequal counts could have made is withdrawn.
void refuse_unequal_counts(Case& entry, const SideRuns& base, const SideRuns& head, double threshold);

// A side that timed out is at least as much slower as its process was.
void bound_by_timeout(Case& entry, const SideRuns& base, const SideRuns& head);

// Signs that the sides did not do the same work: other output, or a fixed running time.
void doubt_equal_work(Case& entry, const SideRuns& base, const SideRuns& head, const Benchmark& benchmark);

// Ranks describe the usual run. A head with some very slow runs that the base lacks is not unchanged.
void doubt_rare_slowdown(Case& entry, double threshold);

// For a case whose sides execute and read the same: it is unchanged without a sample.
void note_same_work(Case& entry);

// A benchmark that was called wrongly often says so and exits with 0.
void note_short_process(Case& entry, const SideRuns& base, const SideRuns& head);

// A smaller change in memory or CPU time is not told beside the score.
inline constexpr double kLeastUsageChange = 0.1;

// Clear changes in peak memory and allocations.
std::vector<MemoryChange> memory_changes(const SideRuns& base, const SideRuns& head, double error_rate);

// Those, and clear changes in CPU time where the score does not show them.
void note_usage(Case& entry, const SideRuns& base, const SideRuns& head, double error_rate);

void note_runs(Case& entry, std::string_view side_name, const SideRuns& runs);

// For an inconclusive case: what it could have seen, and what would settle it. A round is one run of every side.
void note_resolution(Case& entry, const Benchmark& benchmark, Seconds round, int most_runs);

}  // namespace whyslow
