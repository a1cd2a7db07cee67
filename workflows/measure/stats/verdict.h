#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/result.h"

// Samples -> verdict. Everything here is a pure function.
namespace whyslow::stats {

// The chance that any interval of one run of whyslow misses, over all its cases and all its looks at them.
inline constexpr double kErrorBudget = 0.01;

struct Criteria {
  double threshold = 0.02;
  double error_rate = kErrorBudget;  // For this one judgement: with N cases, kErrorBudget / N.
  // Samples that cannot be added to, and are too few for ranks, get an interval that assumes normal noise.
  bool final_samples = true;
};

// Fills median, spread, outliers and modes from `samples`.
void summarize(SideScores& side);

// Summarizes both sides, sets improvement, interval, verdict and trips_gate, and appends to the notes. It handles
// sides that are absent or failed, single values and `within_process`. Sides with an `order` are also paired.
void judge(Case& compared, const Criteria& criteria);

// The same for bare samples.
Case judge(std::span<const double> base, std::span<const double> head, Better better, const Criteria& criteria);

// For sides that turn out not to be comparable.
void withdraw_verdict(Case& compared);

}  // namespace whyslow::stats
