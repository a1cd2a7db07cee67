#pragma once

#include <string>

#include "workflows/run_folder/run.h"

namespace whyslow {

// The answer in one sentence.
std::string headline(const Run& run);

// The case that the headline is about: the largest regression, else a failure, an improvement or the first.
std::size_t leading_case(const Result& result);

// "2 regressed, 1 inconclusive, 37 unchanged"
std::string count_verdicts(const Result& result);

// Not counting further metrics and phases.
std::size_t count_main_cases(const Result& result);

}  // namespace whyslow
