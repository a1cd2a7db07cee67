#include "workflows/diagnose/explain/breakdown.h"

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace whyslow::explain {
namespace {

bool is_part_of_caller(const Breakdown& breakdown, const CallCosts::Call& call) {
  const FunctionChange& change = breakdown.functions.of(call.callee);
  if (call.caller == FunctionId::none || change.edited || !change.uses.empty()) return false;
  // Extracted, merged, renamed or inlined differently: what it gained or lost, the rest of the caller lost or gained.
  const BothSides<bool> seen = breakdown.tree().function(call.callee).seen;
  const double in_caller = std::abs(change_in(breakdown.calls.of(call.caller)));
  if (seen[kBase] != seen[kHead] && in_caller < kMost * larger_of(call.cost)) return true;
  return !breakdown.tree().is_entry(call.caller) && breakdown.calls.changed_only_here(call);
}

bool may_act_on_callees(const Breakdown& breakdown, FunctionId function) {
  const FunctionChange& change = breakdown.functions.of(function);
  const bool uses_an_edit = !change.uses.empty() && !breakdown.tree().is_entry(function);
  return breakdown.functions.changes().knows_source && !change.code_is_same && (change.edited || uses_an_edit);
}

void find_sites(Breakdown& breakdown) {
  absl::flat_hash_set<std::pair<FunctionId, FunctionId>> folded_calls;
  for (const CallCosts::Call& call : breakdown.calls.calls()) {
    if (is_part_of_caller(breakdown, call)) folded_calls.emplace(call.caller, call.callee);
  }
  const CallTree& tree = breakdown.tree();
  absl::flat_hash_map<std::pair<FunctionId, FunctionId>, std::uint32_t> site_ids;
  // Each function's last site, with the changed caller above it then. Most functions have no other.
  std::vector<std::pair<FunctionId, std::uint32_t>> last_sites(tree.function_count());
  breakdown.sites.emplace_back();
  breakdown.site_of_node.resize(tree.node_count());
  for (size_t id = 1; id < tree.node_count(); ++id) {
    const auto [parent, function] = tree.node(static_cast<NodeId>(id));
    const FunctionId caller = tree.node(parent).function;
    std::uint32_t& site = breakdown.site_of_node[id] = breakdown.site_of_node[index(parent)];
    if (!folded_calls.empty() && folded_calls.contains({caller, function})) continue;
    const FunctionId above = breakdown.sites[site].changed_caller;
    auto& last = last_sites[index(function)];
    if (last.second == 0 || last.first != above) {
      // A new or deleted function is one edit with its caller, so that an extraction nets to zero.
      const bool is_helper = breakdown.functions.of(function).one_sided() && above != FunctionId::none;
      const FunctionId changed = !is_helper && may_act_on_callees(breakdown, function) ? function : above;
      const auto [entry, is_new] = site_ids.try_emplace({function, changed}, breakdown.sites.size());
      if (is_new) breakdown.sites.push_back({function, changed, static_cast<NodeId>(id)});
      last = {above, entry->second};
    }
    site = last.second;
  }
}

void add_costs_to_sites(Breakdown& breakdown) {
  absl::btree_map<NodeId, double> change_at;  // Most nodes have no cost of their own.
  breakdown.table.each_change({}, [&](size_t, const CostSample& sample, double cost) {
    breakdown.sites[breakdown.site_of_node[index(sample.node)]].delta += cost;
    change_at[sample.node] += cost;
  });
  std::vector<double> heaviest_change(breakdown.sites.size());
  for (const auto& [node, change] : change_at) {
    const size_t at = breakdown.site_of_node[index(node)];
    // A site's first node comes before its others.
    Site& site = breakdown.sites[at];
    if (node != site.heaviest && (change - heaviest_change[at]) * site.delta <= 0) continue;
    site.heaviest = node;
    heaviest_change[at] = change;
  }
}

}  // namespace

Breakdown::Breakdown(const CostTables& all, const CostTable& examined, const FunctionChanges& known,
                     double change_to_explain)
    : tables(all), table(examined), functions(known), change(change_to_explain), calls(all.tree, examined) {
  find_sites(*this);
  add_costs_to_sites(*this);
}

BothSides<Breakdown::LineCosts> Breakdown::line_costs(FunctionId function, const NodeFilter& wanted) const {
  BothSides<absl::flat_hash_map<FrameId, double>> of_frame;
  table.each(wanted, [&](size_t side, const CostSample& sample, double cost) {
    const Placement& placed = *table.sides[side].placement;
    for (StackId stack = sample.stack; stack != StackId::root; stack = placed.profile->node(stack).parent) {
      const FrameId frame = placed.profile->node(stack).frame;
      if (placed.function_of_frame[index(frame)] != function) continue;
      of_frame[side][frame] += cost;
      break;
    }
  });
  BothSides<LineCosts> lines;
  for (const size_t side : {kBase, kHead}) {
    const Profile& profile = *table.sides[side].placement->profile;
    for (const auto& [id, cost] : of_frame[side]) {
      lines[side][{profile.text(profile.frame(id).file), profile.frame(id).line}] += cost;
    }
  }
  return lines;
}

}  // namespace whyslow::explain
