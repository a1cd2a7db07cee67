#pragma once

#include <vector>

#include "workflows/explain/suspects.h"

namespace whyslow::explain {

// A function, with all the accounts that are charged to it.
struct Blame {
  Suspect suspect;
  std::vector<size_t> accounts;  // Largest change first.
  std::vector<bool> covers;      // By account.
  RunCosts costs;
  Estimate change;
  double margin = 0;  // Half the interval, corrected for the number of functions tried.

  NodeFilter nodes(const Inquiry& inquiry) const {
    return [this, &inquiry](NodeId node) { return covers[inquiry.account_of_node[index(node)]]; };
  }
};

// Those that stand out from noise; the one that explains most comes first. `change_is_known` says that other runs
// have shown the whole change to be real.
std::vector<Blame> assign_blame(const Inquiry& inquiry, bool change_is_known);

}  // namespace whyslow::explain
