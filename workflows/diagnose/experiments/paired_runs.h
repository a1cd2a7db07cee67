#pragma once

#include <span>
#include <vector>

#include "workflows/measure/stats/shift.h"

namespace whyslow::diagnose {

// Of the second values over the first, for as many as both have.
std::vector<double> log_ratios(std::span<const double> first, std::span<const double> second);

// The costs of two programs over several batches. The machine's speed may differ from one batch to the next.
class PairedRuns {
 public:
  // `together`: the runs of each pair were made at once.
  void add(std::span<const double> first, std::span<const double> second, bool together = false);

  int count() const { return static_cast<int>(costs_.base.size()); }
  std::vector<double> log_ratios() const { return diagnose::log_ratios(costs_.base, costs_.head); }
  // The logarithm of the second's cost over the first's, judged as a verdict is. Unbounded where the runs are too few.
  stats::Shift shift(double error_rate) const;

 private:
  stats::TwoSamples costs_;
  bool together_ = true;
};

}  // namespace whyslow::diagnose
