#pragma once

#include "workflows/diagnose/experiments/edit_search.h"
#include "workflows/diagnose/experiments/edits.h"
#include "workflows/diagnose/experiments/variant_runs.h"

namespace whyslow::diagnose {

// Tests variants with real builds and processes, for one target, and records each experiment.
class Experiments : public VariantTester {
 public:
  // A proof's figures, as costs.
  struct Effect {
    double before = 0;
    stats::Shift after;  // As compared with `before`.
    stats::Shift level;  // The same cost, as compared with the base.
  };

  Experiments(const Target& searched, Edits& edits, Variants& variants, const Settings& settings,
              std::vector<Experiment>& record);

  Probe probe(const HunkSet& undone, double boundary) override;
  Proof prove(const HunkSet& before, const HunkSet& after, const HunkSet& core) override;
  std::vector<std::size_t> related(const HunkSet& chosen, const HunkSet& undone) override {
    return edits_.tokens.related(chosen, undone);
  }
  bool is_gain() const override { return runs.costs[1] < runs.costs[0]; }
  bool acts_alone(const HunkSet& core) override;

  // Probes any tree, once, and records it as `variant`.
  VariantRuns::Reading read(const std::string& tree, double boundary, const std::string& variant);
  double restored_at(double cost) const { return (cost - runs.costs[1]) / (runs.costs[0] - runs.costs[1]); }
  // "the head", or the commit that stands in for it.
  std::string head_name() const;
  // The hunks, the nearest to the cost first.
  std::vector<std::size_t> in_order(const HunkSet& hunks) const;
  explain::EditProfile profile_of(const HunkSet& core, double part, const std::vector<HunkSet>& other_causes) const;

  const Target& target;
  VariantRuns runs;
  std::vector<std::size_t> order;      // Of all the hunks.
  std::map<HunkSet, Effect> effects;   // By the core that was proved.
  double base_cost = 0;                // As the first proof found it, beside the head's.
  std::optional<HunkSet> layout_core;  // Undoing it restores the speed only by moving code.

 private:
  double cost_at(double restored) const { return runs.costs[1] + restored * (runs.costs[0] - runs.costs[1]); }
  std::string variant_without(const HunkSet& undone) const;
  void note(Experiment experiment, std::optional<double> cost);
  void note_comparison(const std::string& variant, const std::string& purpose,
                       const std::optional<VariantRuns::Comparison>& compared, double from, Proof::Outcome outcome);
  double on_own_lines(const HunkSet& hunks) const;
  std::optional<std::size_t> main_part(const HunkSet& hunks) const;
  Proof::Outcome rule_out_layout(const HunkSet& before, const HunkSet& after, const HunkSet& core,
                                 const Effect& effect);
  Proof::Outcome test_control(const std::string& before, const std::string& control, const Effect& effect,
                              const std::string& variant);

  std::vector<Experiment>& record_;
  Edits& edits_;
  Variants& variants_;
  std::vector<explain::Suspect> suspects_;                // By index into Changes::edits.
  std::map<std::string, VariantRuns::Reading> readings_;  // By tree.
  std::map<HunkSet, double> proved_costs_;                // By the hunks that are undone.
};

}  // namespace whyslow::diagnose
