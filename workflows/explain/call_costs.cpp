#include "workflows/explain/call_costs.h"

#include <algorithm>

namespace whyslow::explain {
namespace {

// Parts of the total. Below the first, a few runs' samples say little of a call; below the second, nothing.
constexpr double kMaterialPart = 0.03;
constexpr double kNegligiblePart = 0.001;
constexpr double kLeastTellingGrowth = 0.15;  // As a logarithm. A material call varies by less from sampling alone.

void add_costs(BothSides<double>& sum, const BothSides<double>& more) {
  for (const size_t side : {kBase, kHead}) sum[side] += more[side];
}

}  // namespace

CallCosts::CallCosts(const CallTree& tree, const CostTable& table)
    : inclusive_(tree.function_count()), own_(tree.function_count()), by_callee_(tree.function_count()) {
  std::vector<BothSides<double>> of_node(tree.node_count());
  table.each({}, [&](size_t side, const CostSample& sample, double cost) {
    of_node[index(sample.node)][side] += cost;
    own_[index(tree.node(sample.node).function)][side] += cost;
  });
  absl::flat_hash_map<std::pair<FunctionId, FunctionId>, BothSides<double>> of_call;
  for (size_t id = of_node.size() - 1; id > 0; --id) {
    const auto [parent, function] = tree.node(static_cast<NodeId>(id));
    add_costs(of_node[index(parent)], of_node[id]);
    add_costs(inclusive_[index(function)], of_node[id]);
    if (larger_of(of_node[id]) > 0) add_costs(of_call[{tree.node(parent).function, function}], of_node[id]);
  }
  total_ = larger_of(of_node[0]);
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
