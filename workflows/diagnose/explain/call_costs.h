#pragma once

#include <map>
#include <string>
#include <vector>

#include "workflows/diagnose/explain/costs.h"
#include "workflows/diagnose/explain/function_changes.h"

namespace whyslow::explain {

// Mean costs, callees included, of each function and of each call from one to another.
class CallCosts {
 public:
  struct Call {
    FunctionId caller{};
    FunctionId callee{};
    BothSides<double> cost{};
  };

  CallCosts(const CallTree& tree, const CostTable& table);

  double total() const { return total_; }  // Of the dearer side.
  const BothSides<double>& of(FunctionId function) const { return inclusive_[index(function)]; }
  const BothSides<double>& own(FunctionId function) const { return own_[index(function)]; }  // Without callees.
  const std::vector<Call>& calls() const { return calls_; }

  // A sign that the callee only does more because this caller asks for more: under another, it did not change.
  bool changed_only_here(const Call& call) const;
  bool is_material(const BothSides<double>& cost) const;

 private:
  double growth(const BothSides<double>& cost) const;

  double total_ = 0;
  std::vector<BothSides<double>> inclusive_;
  std::vector<BothSides<double>> own_;
  std::vector<Call> calls_;
  std::vector<std::vector<size_t>> by_callee_;
};

inline double change_in(const BothSides<double>& cost) { return cost[kHead] - cost[kBase]; }
inline double larger_of(const BothSides<double>& cost) { return std::max(cost[kBase], cost[kHead]); }

// Where one function vanished and one appeared under the same caller, the second took the place of the first.
std::map<std::string, std::string> guess_renames(const CallTree& tree, const CostTable& table,
                                                 const FunctionChanges& functions);

}  // namespace whyslow::explain
