#pragma once

#include <string>
#include <vector>

#include "model/result.h"

namespace whyslow {

// The sentences that follow the headline: a suite's geometric mean, its worst cases and its cases by edit, and what
// trips a --gate other than the default.
std::vector<std::string> overview(const Result& result);

}  // namespace whyslow
