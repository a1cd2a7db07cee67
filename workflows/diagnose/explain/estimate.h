#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "workflows/diagnose/explain/user_calls.h"

namespace whyslow::explain {

// From this part on, one thing is most of a change.
inline constexpr double kMost = 0.5;

// The cost of some part of the program in each profiled run.
struct RunCosts {
  BothSides<std::vector<double>> runs;
};

// The change in such a cost.
struct Estimate {
  BothSides<double> mean{};
  double error = 0;  // The standard error of delta().
  double degrees_of_freedom = 1;

  double delta() const { return mean[kHead] - mean[kBase]; }
  double cost() const { return std::max(mean[kBase], mean[kHead]); }
  double margin(double error_rate) const;
  bool stands_out(double error_rate) const { return std::abs(delta()) > margin(error_rate); }
};

// `grain` is the cost that one sample stands for. With one run a side, only the error of sampling is known.
Estimate estimate_change(const RunCosts& costs, const BothSides<double>& grain);

}  // namespace whyslow::explain
