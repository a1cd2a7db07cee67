#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "collectors/profile/capture.h"
#include "workflows/diagnose/explain/estimate.h"
#include "workflows/diagnose/explain/user_calls.h"

namespace whyslow::explain {

// The profiles of one side.
struct Observed {
  const Captures* captures = nullptr;
  std::map<ProfileKind, std::vector<double>> operations;  // Of each pooled run; one where not given.
  // Only these runs of the cpu and wall profiles. The other kinds come from other processes, and are then left out.
  std::optional<std::vector<size_t>> only_runs;
  bool waits_count = true;  // False where the score is CPU time or instructions.
};

// One sample of one run, per operation.
struct CostSample {
  NodeId node;
  StackId stack;
  LabelsId labels;
  std::uint32_t run;
  Activity activity;
  double cost;
};

using NodeFilter = std::function<bool(NodeId)>;

// One kind of cost on both sides.
struct CostTable {
  struct SideCosts {
    const Placement* placement = nullptr;
    std::vector<CostSample> samples;
    size_t runs = 0;
  };
  BothSides<SideCosts> sides;
  BothSides<double> grain{};     // What one sample stands for.
  BothSides<double> unplaced{};  // The mean cost that was counted, and that no sample placed in a function.
  std::string unit;

  // False where a side was not profiled this way.
  explicit operator bool() const { return sides[kBase].runs > 0 && sides[kHead].runs > 0; }
  RunCosts no_costs() const;
  RunCosts costs(const NodeFilter& wanted = {}) const;
  Estimate change(const NodeFilter& wanted = {}) const { return estimate_change(costs(wanted), grain); }
  // Calls `visit(side, sample, cost)` with the sample's part of the side's mean.
  template <typename Visit>
  void each(const NodeFilter& wanted, Visit visit) const {
    for (const size_t side : {kBase, kHead}) {
      for (const CostSample& sample : sides[side].samples) {
        if (!wanted || wanted(sample.node)) visit(side, sample, sample.cost / static_cast<double>(sides[side].runs));
      }
    }
  }
  // The same, with the base's costs negative, so that they add up to the change.
  template <typename Visit>
  void each_change(const NodeFilter& wanted, Visit visit) const {
    each(wanted, [&](size_t side, const CostSample& sample, double cost) {
      visit(side, sample, side == kHead ? cost : -cost);
    });
  }
  double change_in(Activity activity, const NodeFilter& wanted = {}) const;
  std::string_view label_of(size_t side, const CostSample& sample, std::string_view key) const {
    return sides[side].placement->profile->label(sample.labels, key);
  }
};

// Every kind of cost that was profiled, on one call tree.
struct CostTables {
  CostTables(const BothSides<Observed>& sides, std::map<std::string, std::string> renames,
             const std::map<std::string, std::string>& shared_names = {});
  CostTables(const CostTables&) = delete;

  // Whether threads wait longer for a processor on the side that a change in time of this sign makes slower.
  bool is_more_crowded(double delta) const { return (stretch[kHead] - stretch[kBase]) * delta > 0; }

  CallTree tree;
  CostTable time;         // What held the benchmark up. Without a wall profile, the nearest thing to it.
  CostTable thread_time;  // Running or blocked, in all threads.
  CostTable cpu;
  CostTable lock_wait, lock_waits, lock_held;
  CostTable bytes, allocations, peak_bytes, mapped_bytes;
  bool time_is_elapsed = false;
  bool allocates_inline = false;    // As on a JVM, where no frame shows the allocator.
  BothSides<double> stretch{1, 1};  // Time spent running or waiting for a processor, over CPU time.
};

// The cost per operation that held each pooled run up.
std::vector<double> run_times(const Observed& observed);

}  // namespace whyslow::explain
