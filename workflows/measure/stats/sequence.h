#pragma once

#include <vector>

#include "model/result.h"

// When to look at growing samples, and when to stop.
namespace whyslow::stats {

struct Look {
  int runs = 0;           // A side; always even, so that ABBA blocks are whole.
  double error_rate = 0;  // For Criteria::error_rate.
};

struct LookPlan {
  std::vector<Look> looks;     // The first has the fewest runs that can give a verdict.
  double last_error_rate = 0;  // For one more look, wherever the budget ends between two planned ones.

  bool has_look_at(int runs) const;
  // For a judgement after this many runs a side.
  double error_rate_at(int runs) const;
};

// The error rates of the plan add up to at most `error_rate`, so all its intervals hold together. That includes
// the last looks of a run that is resumed any number of times.
LookPlan plan_looks(double error_rate, int resumptions = 0);

// Whether more runs, up to `most_runs` a side, have a fair chance to give a judged case a clearer answer. With
// `for_gate`, a regression is clear only when it trips the gate.
bool worth_more_runs(const Case& judged, double threshold, int most_runs, bool for_gate);

// Runs that stop at the first clear look tend to stop on a high estimate. This takes that bias out of a case that
// changed; the verdict and the interval need no correction.
void correct_for_stopping(Case& judged, const LookPlan& plan, double threshold);

// About how many runs a side would settle an inconclusive case that has an interval.
double runs_to_settle(const Case& judged, double threshold);

}  // namespace whyslow::stats
