#pragma once

#include <map>
#include <string>
#include <vector>

#include "workflows/diagnose/explain/call_costs.h"

namespace whyslow::explain {

// The cost of one function and of the callees that are part of it, under one changed caller.
struct Site {
  FunctionId function{};
  FunctionId changed_caller{};  // The nearest on its stack, itself included, that was edited or uses an edit.
  NodeId heaviest{};            // The call path that changed most.
  double delta = 0;
};

// One change in one kind of cost, divided among sites.
struct Breakdown {
  Breakdown(const CostTables& all, const CostTable& examined, const FunctionChanges& known, double change_to_explain);

  const CallTree& tree() const { return tables.tree; }

  // The mean cost, callees included, at each line of a function within the wanted call paths.
  using LineCosts = std::map<std::pair<std::string_view, int>, double>;
  BothSides<LineCosts> line_costs(FunctionId function, const NodeFilter& wanted = {}) const;

  const CostTables& tables;
  const CostTable& table;
  const FunctionChanges& functions;
  double change;
  CallCosts calls;
  std::vector<Site> sites;
  std::vector<std::uint32_t> site_of_node;
};

}  // namespace whyslow::explain
