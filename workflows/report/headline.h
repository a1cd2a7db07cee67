#pragma once

#include <string>

#include "workflows/store/run_folder/run.h"

namespace whyslow {

// The answer in one sentence.
std::string headline(const Run& run);

// The same for one case, with its clear changes in memory. `head` is its entry of head_names().
std::string case_sentence(const Run& run, std::size_t at, const std::string& head);

// "2 regressed, 1 inconclusive, 37 unchanged"
std::string count_verdicts(const Result& result);

// Not counting further metrics and phases.
std::size_t count_main_cases(const Result& result);

}  // namespace whyslow
