#pragma once

#include <vector>

#include "workflows/diagnose/explain/breakdown.h"

namespace whyslow::explain {

// Some sites, under the name of one function.
struct Place {
  Place(const Breakdown& breakdown, FunctionId named, const std::function<bool(const Site&)>& wanted);

  NodeFilter nodes(const Breakdown& breakdown) const {
    return [this, &breakdown](NodeId node) { return covers[breakdown.site_of_node[index(node)]]; };
  }

  FunctionId function{};
  std::vector<bool> covers;  // By site.
  Estimate change;
  double margin = 0;  // Half the interval.
  Site heaviest;      // The site that changed most, in the direction of the whole place.
};

// The places whose change stands out from noise; the one that explains most comes first. All their intervals hold
// together, at the confidence of a verdict.
std::vector<Place> changed_places(const Breakdown& breakdown);

}  // namespace whyslow::explain
