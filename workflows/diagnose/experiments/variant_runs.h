#pragma once

#include <array>

#include "workflows/diagnose/experiments/variants.h"
#include "workflows/diagnose/explain/explain.h"
#include "workflows/measure/measure.h"
#include "workflows/measure/stats/shift.h"

namespace whyslow::diagnose {

// A commit that brought a large part of the change. Each array has the state before it, and then its own.
struct Step {
  std::array<std::string, 2> commits;
  std::array<std::string, 2> trees;
  std::array<double, 2> costs;
};

// One change to find the cause of.
struct Target {
  explain::Profiled profiled;
  const CaseSource& source;
  const Workload& workload;
  explain::Quantity quantity;
  std::optional<Step> step;  // The part of it that is searched, where that is not the whole.
};

// Measures variants in one case, against its two sides. A cost is a score in which less is better.
class VariantRuns {
 public:
  struct Reading {
    std::optional<double> cost;  // Empty where the variant is unusable.
    std::string problem;
    std::string build_log;
    int runs = 0;
  };
  // Logarithms of ratios of costs, on fresh runs. The intervals hold for all the looks that were taken.
  struct Comparison {
    stats::Shift gain;  // Of the second tree over the first.
    stats::Shift rest;  // Of the second over the last.
    int runs = 0;
  };

  VariantRuns(const Target& target, Variants& variants, const Settings& settings);

  // Runs the tree until it is clear on which side of `boundary` its cost lies.
  Reading probe(const std::string& tree, double boundary);
  // Runs two or three trees until `is_settled`, or until more runs are unlikely to help. Empty if a run fails.
  std::optional<Comparison> compare(const std::vector<std::string>& trees,
                                    const std::function<bool(const Comparison&)>& is_settled);

  // What users see of a cost, in `unit`.
  double shown(double cost) const { return is_inverse_ ? 1 / cost : cost; }

  std::array<double, 2> costs{};  // Of the base and the head.
  std::array<double, 2> whole{};  // The same, also where a step stands in for them.
  std::string unit;

 private:
  struct Runnable {
    revisions::BuiltSide side;
    std::shared_ptr<Runner> runner;
  };
  struct Batch {
    std::vector<std::vector<double>> costs;  // By program, then by round.
    std::string problem;
    bool together = false;
  };

  double cost_of(double score) const;
  std::vector<double> costs_of(const SideScores& scores, const std::vector<double>& peak_memory) const;
  Runnable runnable(const revisions::BuiltSide& side) const;
  Batch run(const std::vector<Runnable>& programs, int rounds);
  std::string work_left_out(const Runnable& variant) const;

  const Target& target_;
  Variants& variants_;
  const Settings& settings_;
  const TemporaryFolder logs_;
  std::optional<double> cost_at_timeout_;  // Where a side timed out: the least that its cost can be.
  bool is_inverse_ = false;
  double noise_ = 0;  // Of the logarithm of the ratio of one pair of runs.
  int most_runs_ = 0;
  Seconds run_time_{};
  int rounds_ = 0;
};

}  // namespace whyslow::diagnose
