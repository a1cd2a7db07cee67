#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/failure.h"
#include "workflows/measure/workloads.h"
#include "workflows/run_folder/result.h"

namespace whyslow {

// How to run a measured case again, as for profiling.
struct CaseSource {
  std::shared_ptr<Runner> base;  // Null where the side lacks the case, or there is only one side.
  std::shared_ptr<Runner> head;
  std::size_t head_side = 1;  // Index into the sides.
  std::size_t workload = 0;   // Cases with the same workload and head come from the same processes.
  bool main = true;           // False for further metrics and phases.
  double base_run_ns = 0;     // The usual time of one unprofiled process; the timeout where it timed out.
  double head_run_ns = 0;
};

struct Measurement {
  std::vector<Case> cases;
  std::vector<CaseSource> sources;  // One for each case.
  std::vector<std::string> warnings;
};

struct MeasureOptions {
  bool for_gate = false;  // Go on until it is also clear whether a regression trips the gate.
  bool warm_up = true;
  int first_round = 0;  // Where in the order of runs to go on, for a further batch of the same comparison.
  bool quiet = false;   // No stages and no estimate; failures are still reported.
};

// Warms up, then runs the sides in ABBA blocks until each verdict is clear. A side that fails is a result, and is
// reported on standard error with the end of its log. A single side is measured as `head`, without a verdict; where it
// timed out, a side's `median` is the least that its score can be.
Measurement measure(const std::vector<Workload>& workloads, const MeasureOptions& options);

// 1 when the gate is on and trips, else 3 when a case failed, else 0.
ExitStatus exit_status_of(const std::vector<Case>& cases, bool fail_on_regression);

}  // namespace whyslow
