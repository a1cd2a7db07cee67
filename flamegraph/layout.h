#pragma once

#include <cstdint>
#include <vector>

#include "flamegraph/call_tree.h"

// Layouts are in units of cost. They start with the root, and a box comes before those that stand on it, from left to
// right. Boxes narrower than `min_share` of the root are left out.
namespace whyslow::flamegraph {

struct Box {
  std::uint32_t function = 0;
  std::uint32_t depth = 0;
  double start = 0;
  Cost cost;
};

// Callees stand on their callers, in order of name.
std::vector<Box> lay_out_top_down(const CallTree& tree, std::vector<Cost> self, double min_share);

// Callers stand on the functions where the cost arose.
std::vector<Box> lay_out_bottom_up(const CallTree& tree, const std::vector<Cost>& self, double min_share);

// One side's samples in their order, with only neighbours merged.
std::vector<Box> lay_out_in_order(const CallTree& tree, std::size_t side, bool reverse, double min_share);

}  // namespace whyslow::flamegraph
