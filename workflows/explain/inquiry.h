#pragma once

#include <map>
#include <string>
#include <vector>

#include "workflows/explain/call_costs.h"
#include "workflows/explain/history.h"
#include "workflows/explain/ledger.h"

namespace whyslow::explain {

// The cost in one place, under one set of changed callers: a symptom, before anything is blamed for it.
struct Account {
  FunctionId site{};  // Where the profiles alone say that the change begins.
  NodeId heaviest{};  // The call path that changed most.
  RunCosts costs;
  Estimate change;
};

// One change in one ledger, to be explained.
struct Inquiry {
  Inquiry(const Books& all_books, const Ledger& examined, const Histories& known, double change_to_explain);

  const CallTree& tree() const { return books.tree; }
  NodeFilter nodes_of(size_t account) const {
    return [this, account](NodeId node) { return account_of_node[index(node)] == account; };
  }

  // Head minus base for each account, in another ledger of the same books.
  std::vector<double> change_by_account(const Ledger& other) const;

  // The mean cost, callees included, at each line of a function within the wanted call paths.
  using LineCosts = std::map<std::pair<std::string_view, int>, double>;
  BothSides<LineCosts> line_costs(FunctionId function, const NodeFilter& wanted) const;

  const Books& books;
  const Ledger& ledger;
  const Histories& histories;
  double change;
  CallCosts calls;
  std::vector<Account> accounts;
  std::vector<std::uint32_t> account_of_node;
};

}  // namespace whyslow::explain
