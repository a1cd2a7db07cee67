#include "workflows/diagnose/experiments/experiments.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/phrases.h"
#include "support/progress.h"
#include "support/text.h"
#include "workflows/diagnose/experiments/layout_control.h"
#include "workflows/diagnose/explain/amounts.h"
#include "workflows/diagnose/explain/estimate.h"

namespace whyslow::diagnose {
namespace {

using explain::kMost;

constexpr double kNearASide = 0.25;  // Of the change: how far a variant may lie from a side and still be "like" it.
// Of what a variant restored. Its control keeps none of it where layout was all, and some where layout only helped.
constexpr double kKeptByControl = 1.0 / 3;

stats::Shift times_exp(double factor, const stats::Shift& logs) {
  return {factor * std::exp(logs.estimate), factor * std::exp(logs.low), factor * std::exp(logs.high)};
}

}  // namespace

Experiments::Experiments(const Target& searched, Edits& edits, Variants& variants, const Settings& settings,
                         std::vector<Experiment>& record)
    : target(searched),
      runs(target, variants, settings),
      order(edits.parts.size()),
      record_(record),
      edits_(edits),
      variants_(variants),
      suspects_(explain::suspects(target.profiled, target.quantity)),
      proved_costs_{{{}, runs.costs[1]}} {
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t hunk) {
    const auto part = main_part({hunk});
    return std::pair(!edits.cosmetic.contains(hunk), part ? suspects_[*part].weight() : 0);
  });
}

std::optional<std::size_t> Experiments::main_part(const HunkSet& hunks) const {
  std::optional<std::size_t> best;
  const auto rank = [&](std::size_t part) {
    return std::pair(!edits_.changes.edits[part].cosmetic, suspects_[part].weight());
  };
  for (const std::size_t hunk : hunks) {
    for (const std::size_t part : edits_.parts[hunk]) best = best && rank(*best) >= rank(part) ? *best : part;
  }
  return best;
}

double Experiments::on_own_lines(const HunkSet& hunks) const {
  double sum = 0;
  for (const std::size_t hunk : hunks) {
    for (const std::size_t part : edits_.parts[hunk]) sum += suspects_[part].on_own_lines;
  }
  return sum;
}

std::vector<std::size_t> Experiments::in_order(const HunkSet& hunks) const {
  return without(order, without(with({}, order), hunks));
}

explain::EditProfile Experiments::profile_of(const HunkSet& core, double part,
                                             const std::vector<HunkSet>& other_causes) const {
  std::vector<std::size_t> others;
  for (const HunkSet& other : other_causes) {
    if (const auto main = main_part(other)) others.push_back(*main);
  }
  return explain::profile_of_edit(target.profiled, target.quantity,
                                  core.empty() ? std::nullopt : main_part({in_order(core).front()}), part, others);
}

std::string Experiments::head_name() const {
  return target.step && !target.step->commits[1].empty() ? "commit " + short_commit(target.step->commits[1])
                                                         : "the head";
}

std::string Experiments::variant_without(const HunkSet& undone) const {
  const HunkSet kept = without(with({}, order), undone);
  const bool is_nearer_base =
      !target.step && edits_.base.tree == variants_.base.tree && !kept.empty() && 2 * kept.size() < undone.size();
  return is_nearer_base ? "the base with " + edits_.describe(kept, order)
                        : head_name() + " without " + edits_.describe(undone, order);
}

void Experiments::note(Experiment experiment, std::optional<double> cost) {
  using enum Experiment::Outcome;
  std::string told = "unusable, as " + experiment.detail;
  if (cost) {
    const double restored = restored_at(*cost);
    if (experiment.outcome != unclear)
      experiment.outcome = restored > 1 - kNearASide ? as_base : restored < kNearASide ? as_head : between;
    experiment.score = runs.shown(*cost);
    experiment.unit = runs.unit;
    const auto likeness = std::map<Experiment::Outcome, const char*>{
        {as_base, "like the base"}, {as_head, "like the head"}, {between, "in between"}, {unclear, "unclear"}};
    told = fmt::format("{}, {}{}", explain::amount(*experiment.score, runs.unit), likeness.at(experiment.outcome),
                       experiment.detail.empty() ? "" : " (" + experiment.detail + ")");
  }
  progress::note(experiment.variant + ": " + told);
  record_.push_back(std::move(experiment));
}

void Experiments::note_comparison(const std::string& variant, const std::string& purpose,
                                  const std::optional<VariantRuns::Comparison>& compared, double from,
                                  Proof::Outcome outcome) {
  using enum Experiment::Outcome;
  if (!compared) return note({.variant = variant, .outcome = unusable, .detail = "a later run fails"}, std::nullopt);
  note({.variant = variant,
        .outcome = outcome == Proof::Outcome::unclear ? unclear : between,
        .detail = purpose,
        .runs = compared->runs},
       from * std::exp(compared->gain.estimate));
}

VariantRuns::Reading Experiments::read(const std::string& tree, double boundary, const std::string& variant) {
  if (tree == variants_.base.tree || tree == variants_.head.tree)
    return {runs.costs[tree == variants_.base.tree ? 0 : 1]};
  if (const auto known = readings_.find(tree); known != readings_.end()) return known->second;
  progress::update(variant);
  const VariantRuns::Reading& reading = readings_[tree] = runs.probe(tree, cost_at(boundary));
  note({.variant = variant, .outcome = Experiment::Outcome::unusable, .detail = reading.problem, .runs = reading.runs},
       reading.cost);
  constexpr int kExperimentsInAProof = 3;
  const int halvings = reading.cost && restored_at(*reading.cost) > boundary ? 0 : std::bit_width(order.size());
  variants_.budget.count_experiment(halvings + kExperimentsInAProof);
  return reading;
}

Probe Experiments::probe(const HunkSet& undone, double boundary) {
  const VariantRuns::Reading reading = read(edits_.diff.tree_without(undone), boundary, variant_without(undone));
  if (reading.cost) return {restored_at(*reading.cost)};
  return {std::nullopt, reading.build_log.empty(), edits_.tokens.ties_from_errors(undone, reading.build_log)};
}

Proof Experiments::prove(const HunkSet& before, const HunkSet& after, const HunkSet& core) {
  const double direction = runs.costs[1] > runs.costs[0] ? 1 : -1;
  const double whole = std::abs(runs.costs[1] - runs.costs[0]);
  const double from = proved_costs_.at(before);
  // A part of the change matters where it is also a change that would have got a verdict by itself, or is most of it.
  const auto matters = [&](double cost, double of) {
    return cost >= std::min(std::max(kLeastCause * whole, target.workload.benchmark.threshold * of), kMost * whole);
  };
  const auto judge = [&](const VariantRuns::Comparison& compared) {
    const auto saved = [&](double ratio) { return -direction * from * std::expm1(ratio); };
    const double most_saved = std::max(saved(compared.gain.low), saved(compared.gain.high));
    const bool is_cause = compared.gain.excludes_zero() && matters(saved(compared.gain.estimate), from);
    const bool rest_matters = matters(direction * runs.costs[0] * std::expm1(compared.rest.estimate), runs.costs[0]);
    const Proof proof{is_cause                    ? Proof::Outcome::confirmed
                      : matters(most_saved, from) ? Proof::Outcome::unclear
                                                  : Proof::Outcome::cleared,
                      restored_at(from * std::exp(compared.gain.estimate)),
                      rest_matters && compared.rest.excludes_zero()};
    return std::pair(proof, proof.outcome == Proof::Outcome::cleared || (is_cause && rest_matters == proof.has_rest));
  };
  progress::update(variant_without(after) + ", confirming");
  const std::string tree = edits_.diff.tree_without(after);
  const auto compared = runs.compare({edits_.diff.tree_without(before), tree, variants_.base.tree},
                                     [&](const VariantRuns::Comparison& so_far) { return judge(so_far).second; });
  Proof proof = compared ? judge(*compared).first : Proof();
  note_comparison(variant_without(after), "measured again, to confirm", compared, from, proof.outcome);
  if (!compared) return proof;
  variants_.keep(variants_.build(tree).side.value());
  const stats::Shift cost = times_exp(from, compared->gain);
  const double base = before.empty() ? cost.estimate / std::exp(compared->rest.estimate) : base_cost;
  const Effect effect{from, cost, times_exp(base, compared->rest)};
  if (proof.outcome == Proof::Outcome::confirmed && (effects.empty() || !before.empty()))
    proof.outcome = rule_out_layout(before, after, core, effect);
  if (proof.outcome == Proof::Outcome::layout) layout_core = core;
  if (proof.outcome == Proof::Outcome::confirmed || proof.outcome == Proof::Outcome::layout) {
    effects[core] = effect;
    // Past the base by no more than noise, the variant is as good a measure of it, and no share exceeds the whole.
    const bool is_past_by_noise = direction * compared->rest.estimate < 0 && !compared->rest.excludes_zero();
    base_cost = is_past_by_noise ? cost.estimate : base;
  }
  proved_costs_[after] = cost.estimate;
  return proof;
}

Proof::Outcome Experiments::rule_out_layout(const HunkSet& before, const HunkSet& after, const HunkSet& core,
                                            const Effect& effect) {
  const double part = restored_at(effect.after.estimate) - restored_at(effect.before);
  const double factor = std::exp(std::abs(std::log(effect.after.estimate / effect.before)));
  const explain::EditProfile profile = profile_of(core, part, {});
  const bool spends_it_itself =
      on_own_lines(after) - on_own_lines(before) >= kMost * part && factor >= kUsualLayoutFactor;
  // Layout changes only the speed of computation. Another mechanism can lead the profiles by noise.
  const bool may_be_computation = profile.finding.kind == Mechanism::cpu ||
                                  profile.most_computation >= kMost * std::abs(effect.after.estimate - effect.before);
  if (runs.unit != "ns/op" || !may_be_computation || spends_it_itself) return Proof::Outcome::confirmed;

  const auto side_without = [&](const HunkSet& undone) {
    return variants_.build(edits_.diff.tree_without(undone)).side.value();
  };
  const auto controls =
      layout_controls(edits_.diff, variants_, side_without(before), side_without(after), profile.stack, factor);
  if (!controls) return Proof::Outcome::unclear;
  Proof::Outcome outcome = Proof::Outcome::confirmed;
  for (const std::string& control : *controls) {
    const Proof::Outcome shown = test_control(edits_.diff.tree_without(before), control, effect,
                                              variant_without(after) + ", and its code moved");
    if (shown == Proof::Outcome::layout) return shown;
    if (shown == Proof::Outcome::unclear) outcome = shown;
  }
  return outcome;
}

// As strict as the proof, and beside the same tree: what layout costs can come and go with a neighbour's load.
Proof::Outcome Experiments::test_control(const std::string& before, const std::string& control, const Effect& effect,
                                         const std::string& variant) {
  const auto judge = [&](const VariantRuns::Comparison& compared) {
    const auto kept = [&](double ratio) { return std::expm1(ratio) / (effect.after.estimate / effect.before - 1); };
    const auto [least, most] = std::minmax({kept(compared.gain.low), kept(compared.gain.high)});
    if (kept(compared.gain.estimate) >= kKeptByControl)
      return least > 0 ? Proof::Outcome::confirmed : Proof::Outcome::unclear;
    return most < 1 ? Proof::Outcome::layout : Proof::Outcome::unclear;
  };
  progress::update(variant);
  const auto compared = runs.compare({before, control}, [&](const VariantRuns::Comparison& so_far) {
    return judge(so_far) != Proof::Outcome::unclear;
  });
  const Proof::Outcome outcome = compared ? judge(*compared) : Proof::Outcome::unclear;
  note_comparison(variant, "to rule out code layout", compared, effect.before, outcome);
  return outcome;
}

bool Experiments::acts_alone(const HunkSet& core) {
  const HunkSet hunks = edits_.ties.undone_with(core);
  if (on_own_lines(hunks) < kMost) return false;
  // Another edit has a part in it where the cost runs through its lines too, or where it declares what these use.
  std::set<std::string_view> used;
  for (const std::size_t hunk : hunks) {
    for (const std::size_t part : edits_.parts[hunk])
      used.insert(edits_.changes.edits[part].identifiers.begin(), edits_.changes.edits[part].identifiers.end());
  }
  return std::ranges::none_of(without(order, hunks), [&](std::size_t hunk) {
    return on_own_lines({hunk}) >= kMost || std::ranges::any_of(edits_.parts[hunk], [&](std::size_t part) {
             return std::ranges::find_first_of(edits_.changes.edits[part].declares, used) !=
                    edits_.changes.edits[part].declares.end();
           });
  });
}

}  // namespace whyslow::diagnose
