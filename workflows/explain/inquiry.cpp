#include "workflows/explain/inquiry.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace whyslow::explain {
namespace {

using CallEnds = std::pair<FunctionId, FunctionId>;

// Whether the callee's cost is better told as the caller's.
bool belongs_to_caller(const Inquiry& inquiry, const CallCosts::Call& call) {
  if (call.caller == FunctionId::none || inquiry.histories.of(call.callee).edited) return false;
  const Function& callee = inquiry.tree().function(call.callee);
  const BothSides<double>& whole = inquiry.calls.of(call.caller);
  // Extracted, merged, renamed or inlined differently: what it gained or lost, the rest of the caller lost or gained.
  if (callee.seen[kBase] != callee.seen[kHead] && std::abs(change_in(whole)) < 0.7 * larger_of(call.cost)) return true;
  if (inquiry.tree().is_entry(call.caller)) return false;
  // An outermost function, such as a JMH benchmark method, only wraps the code that matters.
  const bool is_outermost = std::ranges::all_of(inquiry.calls.calls_to(call.caller), [](const CallCosts::Call& above) {
    return above.caller == FunctionId::none;
  });
  const bool is_whole_body = callee.inlined && !is_outermost && larger_of(call.cost) >= 0.9 * larger_of(whole);
  return is_whole_body || inquiry.calls.changed_only_here(call) || inquiry.calls.changed_with_siblings(call);
}

// Sets of changed functions on a call path, as a prefix tree.
class Contexts {
 public:
  std::uint32_t with(std::uint32_t context, FunctionId function) {
    for (std::uint32_t at = context; at != 0; at = links_[at].first) {
      if (links_[at].second == function) return context;
    }
    const auto [entry, is_new] = ids_.try_emplace({context, function}, links_.size());
    if (is_new) links_.emplace_back(context, function);
    return entry->second;
  }

 private:
  std::vector<std::pair<std::uint32_t, FunctionId>> links_{{}};
  absl::flat_hash_map<std::pair<std::uint32_t, FunctionId>, std::uint32_t> ids_;
};

void open_accounts(Inquiry& inquiry) {
  absl::flat_hash_set<CallEnds> told_as_caller;
  for (const CallCosts::Call& call : inquiry.calls.calls()) {
    if (belongs_to_caller(inquiry, call)) told_as_caller.emplace(call.caller, call.callee);
  }
  const CallTree& tree = inquiry.tree();
  Contexts contexts;
  std::vector<std::uint32_t> context_of_account{0};
  absl::flat_hash_map<std::pair<FunctionId, std::uint32_t>, std::uint32_t> account_ids;
  inquiry.accounts.push_back({.costs = inquiry.ledger.no_costs()});
  inquiry.account_of_node.resize(tree.node_count());
  for (size_t id = 1; id < tree.node_count(); ++id) {
    const auto [parent, function] = tree.node(static_cast<NodeId>(id));
    const FunctionId caller = tree.node(parent).function;
    const History& history = inquiry.histories.of(function);
    const std::uint32_t above = inquiry.account_of_node[index(parent)];
    const bool is_part_of_callers_edit = history.one_sided() && inquiry.histories.of(caller).edited;
    if (is_part_of_callers_edit || (history.uses.empty() && told_as_caller.contains({caller, function}))) {
      inquiry.account_of_node[id] = above;
      continue;
    }
    std::uint32_t context = context_of_account[above];
    if (history.edited || !history.uses.empty()) context = contexts.with(context, function);
    const auto [entry, is_new] = account_ids.try_emplace({function, context}, inquiry.accounts.size());
    if (is_new) {
      inquiry.accounts.push_back({function, static_cast<NodeId>(id), inquiry.ledger.no_costs()});
      context_of_account.push_back(context);
    }
    inquiry.account_of_node[id] = entry->second;
  }
}

void fill_accounts(Inquiry& inquiry) {
  std::vector<double> change_at(inquiry.tree().node_count());
  inquiry.ledger.each({}, [&](size_t side, const Charge& charge, double cost) {
    inquiry.accounts[inquiry.account_of_node[index(charge.node)]].costs.runs[side][charge.run] += charge.cost;
    change_at[index(charge.node)] += side == kHead ? cost : -cost;
  });
  for (Account& account : inquiry.accounts) account.change = estimate_change(account.costs, inquiry.ledger.grain);
  for (size_t id = 0; id < change_at.size(); ++id) {
    Account& account = inquiry.accounts[inquiry.account_of_node[id]];
    const double direction = account.change.delta();
    if (change_at[id] * direction > change_at[index(account.heaviest)] * direction) {
      account.heaviest = static_cast<NodeId>(id);
    }
  }
}

}  // namespace

Inquiry::Inquiry(const Books& all_books, const Ledger& examined, const Histories& known, double change_to_explain)
    : books(all_books), ledger(examined), histories(known), change(change_to_explain), calls(all_books.tree, examined) {
  open_accounts(*this);
  fill_accounts(*this);
}

std::vector<double> Inquiry::change_by_account(const Ledger& other) const {
  std::vector<double> changes(accounts.size());
  other.each_change(
      {}, [&](size_t, const Charge& charge, double cost) { changes[account_of_node[index(charge.node)]] += cost; });
  return changes;
}

BothSides<Inquiry::LineCosts> Inquiry::line_costs(FunctionId function, const NodeFilter& wanted) const {
  BothSides<absl::flat_hash_map<FrameId, double>> of_frame;
  ledger.each(wanted, [&](size_t side, const Charge& charge, double cost) {
    const Placement& placed = *ledger.sides[side].placement;
    for (StackId stack = charge.stack; stack != StackId::root; stack = placed.profile->node(stack).parent) {
      const FrameId frame = placed.profile->node(stack).frame;
      if (placed.function_of_frame[index(frame)] != function) continue;
      of_frame[side][frame] += cost;
      break;
    }
  });
  BothSides<LineCosts> lines;
  for (const size_t side : {kBase, kHead}) {
    const Profile& profile = *ledger.sides[side].placement->profile;
    for (const auto& [id, cost] : of_frame[side]) {
      lines[side][{profile.text(profile.frame(id).file), profile.frame(id).line}] += cost;
    }
  }
  return lines;
}

}  // namespace whyslow::explain
