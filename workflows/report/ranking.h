#pragma once

#include <span>
#include <vector>

#include "model/result.h"

// The order in which every report lists cases.
namespace whyslow {

// Regressions, then failures, growth in memory, improvements, other changes, undecided and unchanged cases. Within
// each, the largest factor comes first, for times and throughputs alike.
std::vector<std::size_t> ranked_cases(const Result& result);

// The same, with each case's further metrics and phases right after it.
std::vector<std::vector<std::size_t>> ranked_families(const Result& result);

// The further metrics and phases of a main case.
std::span<const Case> further_scores(const Result& result, std::size_t at);

// Whether it changed or failed, in its score or in memory.
bool is_noteworthy(const Case& entry);

bool memory_grew(const Case& entry);

}  // namespace whyslow
