#pragma once

#include <string>

#include "model/result.h"

namespace whyslow {

// GitHub Actions workflow commands, one a line, that show each regression's findings on the lines behind them.
std::string github_annotations(const Result& result);

}  // namespace whyslow
