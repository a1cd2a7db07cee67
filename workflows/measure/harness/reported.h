#pragma once

#include <functional>
#include <string_view>

#include "collectors/results/results.h"
#include "workflows/measure/harness/harness.h"

// What harnesses share: scores that a program reports, and the profile that belongs to them.
namespace whyslow::harness {

// Adds the report's scores to the run, with repetitions in the process collapsed to their median. With `one_case`, the
// scores are those of the case that was selected, whatever the report calls it.
void add_report(const results::Report& report, bool one_case, ScoredRun& run);

// Empty for a score that is neither a time nor a rate.
std::optional<double> nanoseconds_per_operation(const Score& score);

// Keeps the samples whose phase is wanted.
void keep_phases(Captures& captures, const std::function<bool(std::string_view)>& wanted);

void add_note(Captures& captures, const std::string& note);

// Sets `without_waits` and `by_cpu_time` of a time per operation, whose timed loop was the last thing that the run did.
void take_waits_out_of_last_loop(Score& score, double operations, const launch::Outcome& outcome);
// Sets `without_waits` of a time that is the median of batches, each of which took this part of the run.
void take_waits_out_of_median(Score& score, double batch_share, const launch::Outcome& outcome);

}  // namespace whyslow::harness
