#pragma once

#include <map>
#include <string>
#include <vector>

#include "workflows/explain/history.h"
#include "workflows/explain/ledger.h"

namespace whyslow::explain {

// Mean costs, callees included, of each function and of each call from one to another.
class CallCosts {
 public:
  struct Call {
    FunctionId caller{};
    FunctionId callee{};
    BothSides<double> cost{};
  };

  CallCosts(const CallTree& tree, const Ledger& ledger);

  double total() const { return total_; }  // Of the dearer side.
  const BothSides<double>& of(FunctionId function) const { return inclusive_[index(function)]; }
  const std::vector<Call>& calls() const { return calls_; }
  std::vector<Call> calls_from(FunctionId caller) const { return pick(by_caller_[index(caller)]); }
  std::vector<Call> calls_to(FunctionId callee) const { return pick(by_callee_[index(callee)]); }

  // Signs that a callee only does more because its caller asks for more: it changed under this caller and not under
  // another, or the caller's other parts changed by the same factor.
  bool changed_only_here(const Call& call) const;
  bool changed_with_siblings(const Call& call) const;
  bool is_material(const BothSides<double>& cost) const;

 private:
  std::vector<Call> pick(const std::vector<size_t>& indices) const;
  double growth(const BothSides<double>& cost) const;

  double total_ = 0;
  std::vector<BothSides<double>> inclusive_;
  std::vector<Call> calls_;
  std::vector<std::vector<size_t>> by_caller_;
  std::vector<std::vector<size_t>> by_callee_;
};

inline double change_in(const BothSides<double>& cost) { return cost[kHead] - cost[kBase]; }
inline double larger_of(const BothSides<double>& cost) { return std::max(cost[kBase], cost[kHead]); }

// Where one function vanished and one appeared under the same caller, the second took the place of the first.
std::map<std::string, std::string> guess_renames(const CallTree& tree, const Ledger& ledger,
                                                 const Histories& histories);

}  // namespace whyslow::explain
