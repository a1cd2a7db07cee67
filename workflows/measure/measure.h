#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/result.h"
#include "support/failure.h"
#include "workflows/measure/workloads.h"

namespace whyslow {

class Journal;

// How to run a measured case again, as for profiling.
struct CaseSource {
  std::shared_ptr<Runner> base;  // Null where the side lacks the case, or there is only one side.
  std::shared_ptr<Runner> head;
  std::size_t head_side = 1;  // Index into the sides.
  std::size_t workload = 0;   // Cases with the same workload and head come from the same processes.
  bool main = true;           // False for further metrics and phases.
  double base_run_ns = 0;     // The usual time of one unprofiled process; the timeout where it timed out.
  double head_run_ns = 0;
  // A hash of the output, where that is the work's result and all the side's scored runs printed the same.
  std::optional<std::size_t> base_output;
  std::optional<std::size_t> head_output;
  std::vector<double> base_peak_memory;  // In bytes, of each scored run.
  std::vector<double> head_peak_memory;
};

struct Measurement {
  std::vector<Case> cases;
  std::vector<CaseSource> sources;  // One for each case.
  std::vector<std::string> warnings;
  std::vector<Workload> workloads;  // That `sources` refer to.
};

struct MeasureOptions {
  bool for_gate = false;  // Go on until it is also clear whether a regression trips the gate.
  bool warm_up = true;
  int first_round = 0;  // Where in the order of runs to go on, for a further batch of the same comparison.
  bool quiet = false;   // No stages and no estimate.
  bool report_failures = true;
  std::optional<Seconds> total_budget;
  // Given the footprints of the base's warm-up and a head's, says whether nothing that they used differs. Where that
  // holds for every head, the workload is not measured.
  std::function<bool(const launch::Footprint& base, const launch::Footprint& head, std::size_t head_side)> is_same_work;
  Journal* journal = nullptr;  // Gives the rounds of an earlier run to go on from, and gets each new one.
  std::function<void(const std::vector<Case>&)> on_settled;  // Gets the cases of a workload that needs no more runs.
  std::function<void(const Measurement&)> on_progress;       // Gets the cases so far, often, and before an exception.
};

// Warms up, then runs the sides until each verdict is clear: together where that is safe, or else in ABBA blocks. A
// side that fails is a result, and is reported on standard error with the end of its log. A single side is measured as
// `head`, without a verdict; where it timed out, a side's `median` is the least that its score can be.
Measurement measure(const std::vector<Workload>& workloads, const MeasureOptions& options);

}  // namespace whyslow
