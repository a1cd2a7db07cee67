#pragma once

#include "workflows/diagnose/experiments/edit_search.h"
#include "workflows/diagnose/experiments/edits.h"
#include "workflows/diagnose/experiments/variant_runs.h"

namespace whyslow::diagnose {

// The laboratory of real builds and processes for one target, and its record.
class Experiments : public Laboratory {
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
    return edits_.vocabulary.related(chosen, undone);
  }
  bool is_gain() const override { return contest.costs[1] < contest.costs[0]; }
  bool acts_alone(const HunkSet& core) override;

  // Probes any tree, once, and records it as `variant`.
  Contest::Reading read(const std::string& tree, double boundary, const std::string& variant,
                        const std::string& purpose = "");
  double restored_at(double cost) const { return (cost - contest.costs[1]) / (contest.costs[0] - contest.costs[1]); }
  // "the head", or the commit that stands in for it.
  std::string head_name() const;
  // The hunks, the nearest to the cost first.
  std::vector<std::size_t> in_order(const HunkSet& hunks) const;
  explain::EditProfile profile_of(const HunkSet& core, double part, const std::vector<HunkSet>& other_causes) const;

  const Target& target;
  Contest contest;
  std::vector<std::size_t> order;      // Of all the hunks.
  std::map<HunkSet, Effect> effects;   // By the core that was proved.
  double base_cost = 0;                // As the first proof found it, beside the head's.
  std::optional<HunkSet> layout_core;  // Undoing it restores the speed only by moving code.

 private:
  double cost_at(double restored) const { return contest.costs[1] + restored * (contest.costs[0] - contest.costs[1]); }
  std::string variant_without(const HunkSet& undone) const;
  void note(Experiment experiment, std::optional<double> cost);
  double on_own_lines(const HunkSet& hunks) const;
  std::optional<std::size_t> main_part(const HunkSet& hunks) const;
  Proof::Outcome rule_out_layout(const HunkSet& before, const HunkSet& after, const HunkSet& core,
                                 const Effect& effect);

  std::vector<Experiment>& record_;
  Edits& edits_;
  Variants& variants_;
  std::vector<explain::Suspect> suspects_;            // By index into Changes::edits.
  std::map<std::string, Contest::Reading> readings_;  // By tree.
  std::map<HunkSet, double> proved_costs_;            // By the hunks that are undone.
};

}  // namespace whyslow::diagnose
