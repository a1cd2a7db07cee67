#pragma once

#include "workflows/diagnose/bisect/commit_search.h"
#include "workflows/diagnose/experiments/paired_runs.h"

namespace whyslow::bisect {

// The quick runs of one pair of commits, and what they say about the change between them.
class QuickRuns {
 public:
  // `direction` is 1 to count a higher cost as positive, or -1.
  explicit QuickRuns(double direction) : direction_(direction) {}

  void add(const Batch& batch);

  size_t runs() const { return pairs_.count(); }
  double estimate() const { return estimate_; }
  double low() const { return low_; }
  double high() const { return high_; }

 private:
  double direction_;
  diagnose::PairedRuns pairs_;
  double estimate_ = 0;
  double low_ = 0;
  double high_ = 0;
};

}  // namespace whyslow::bisect
