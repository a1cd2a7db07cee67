#pragma once

#include <vector>

#include "model/result.h"
#include "workflows/diagnose/explain/costs.h"

namespace whyslow::explain {

// The logarithm of the ratio of the outermost modes.
double gap_between(const std::vector<Mode>& modes);

// One revision's profiled runs, as if its fast mode were the base and its slow mode the head. Either is empty where no
// profiled run fell into it.
BothSides<std::vector<size_t>> runs_by_mode(const Observed& observed, const std::vector<Mode>& measured);

}  // namespace whyslow::explain
