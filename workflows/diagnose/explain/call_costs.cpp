#include "workflows/diagnose/explain/call_costs.h"

#include <absl/container/btree_map.h>

#include <algorithm>
#include <bit>

namespace whyslow::explain {
namespace {

// Parts of the total. Below the first, a few runs' samples say little of a call; below the second, nothing.
constexpr double kMaterialPart = 0.03;
constexpr double kNegligiblePart = 0.001;
constexpr double kLeastTellingGrowth = 0.15;  // As a logarithm. A material call varies by less from sampling alone.

using CallEnds = std::pair<FunctionId, FunctionId>;

// An upper bound on each call's cost: the sum over the calls that share its slot. A wide program has millions of calls,
// and only those whose bound is not negligible need an entry of their own.
class CallBounds {
 public:
  explicit CallBounds(size_t nodes) : sums_(std::min(std::bit_ceil(nodes), kMostSlots)) {}
  double& operator[](CallEnds ends) { return sums_[absl::Hash<CallEnds>()(ends) & (sums_.size() - 1)]; }

 private:
  static constexpr size_t kMostSlots =
      1 << 18;  // Two sides with stacks 100 deep then fill a slot to less than kNegligiblePart.
  std::vector<double> sums_;
};

// Calls `visit(side, ends, cost)` for each node that has a cost, callees included, from the highest id down.
template <typename Visit>
void each_call(const CallTree& tree, const CostTable& table, Visit visit) {
  for (const size_t side : {kBase, kHead}) {
    // Only where samples end or paths join, which is at few of the nodes.
    absl::btree_map<NodeId, double> waiting{{NodeId::root, 0}};
    for (const CostSample& sample : table.sides[side].samples) {
      waiting.try_emplace(waiting.end(), sample.node, 0)->second +=
          sample.cost / static_cast<double>(table.sides[side].runs);
    }
    while (waiting.size() > 1) {
      auto [id, cost] = std::pair<NodeId, double>(*waiting.rbegin());
      waiting.erase(std::prev(waiting.end()));
      for (const NodeId next = waiting.rbegin()->first; id > next; id = tree.node(id).parent)
        visit(side, CallEnds{tree.node(tree.node(id).parent).function, tree.node(id).function}, cost);
      waiting[id] += cost;
    }
  }
}

}  // namespace

CallCosts::CallCosts(const CallTree& tree, const CostTable& table)
    : inclusive_(tree.function_count()), own_(tree.function_count()), by_callee_(tree.function_count()) {
  BothSides<double> totals{};
  table.each({}, [&](size_t side, const CostSample& sample, double cost) {
    totals[side] += cost;
    own_[index(tree.node(sample.node).function)][side] += cost;
  });
  total_ = larger_of(totals);
  CallBounds bounds(tree.node_count());
  each_call(tree, table, [&](size_t side, CallEnds ends, double cost) {
    inclusive_[index(ends.second)][side] += cost;
    bounds[ends] += cost;
  });
  absl::flat_hash_map<CallEnds, BothSides<double>> of_call;
  each_call(tree, table, [&](size_t side, CallEnds ends, double cost) {
    if (bounds[ends] >= kNegligiblePart * total_) of_call[ends][side] += cost;
  });
  // Calls too small to matter are left out, which keeps every list short however wide the program is.
  for (const auto& [ends, cost] : of_call) {
    if (larger_of(cost) >= kNegligiblePart * total_) calls_.push_back({ends.first, ends.second, cost});
  }
  std::ranges::sort(calls_, {}, [](const Call& call) { return std::pair(call.caller, call.callee); });
  for (size_t at = 0; at < calls_.size(); ++at) {
    by_callee_[index(calls_[at].callee)].push_back(at);
  }
}

bool CallCosts::is_material(const BothSides<double>& cost) const { return larger_of(cost) >= kMaterialPart * total_; }

double CallCosts::growth(const BothSides<double>& cost) const {
  const double floor = kNegligiblePart * total_;
  return std::log((cost[kHead] + floor) / (cost[kBase] + floor));
}

bool CallCosts::changed_only_here(const Call& call) const {
  const double here = std::abs(growth(call.cost));
  return here > 2 * kLeastTellingGrowth && std::ranges::any_of(by_callee_[index(call.callee)], [&](size_t other) {
           return is_material(calls_[other].cost) && std::abs(growth(calls_[other].cost)) < kLeastTellingGrowth;
         });
}

std::map<std::string, std::string> guess_renames(const CallTree& tree, const CostTable& table,
                                                 const FunctionChanges& functions) {
  bool any_vanished = false;
  for (size_t id = 1; id < tree.function_count(); ++id) any_vanished |= !tree.function(FunctionId(id)).seen[kHead];
  if (!any_vanished) return {};
  const CallCosts costs(tree, table);
  std::map<FunctionId, BothSides<std::vector<FunctionId>>> only_on;
  for (const CallCosts::Call& call : costs.calls()) {
    const BothSides<bool> seen = tree.function(call.callee).seen;
    const bool may_be_renamed = !functions.changes().knows_source || functions.of(call.callee).one_sided();
    if (seen[kBase] != seen[kHead] && may_be_renamed && costs.is_material(call.cost)) {
      only_on[call.caller][seen[kHead] ? kHead : kBase].push_back(call.callee);
    }
  }
  std::map<std::string, std::string> renames;
  for (const auto& [caller, callees] : only_on) {
    if (callees[kBase].size() != 1 || callees[kHead].size() != 1) continue;
    renames.emplace(tree.function(callees[kBase].front()).name, tree.function(callees[kHead].front()).name);
  }
  return renames;
}

}  // namespace whyslow::explain
