#pragma once

#include <cstdint>
#include <vector>

#include "flamegraph/call_tree.h"

// Layouts are in units of cost. They start with the root, and a box comes before those that stand on it, from left to
// right.
namespace whyslow::flamegraph {

struct Box {
  std::uint32_t function = 0;
  std::uint32_t depth = 0;
  double start = 0;
  Cost cost;
};

// Which boxes are left out. A box is never wider than the one it stands on, so what remains is whole.
struct Detail {
  double min_share = 0;        // Of the root.
  std::size_t most_boxes = 0;  // Beyond this many, the narrowest go. 0: no limit.
};

struct Layout {
  std::vector<Box> boxes;
  double crowded_out = 0;  // Boxes up to this width went for the sake of `most_boxes`.
};

// Callees stand on their callers, in order of name.
Layout lay_out_top_down(const CallTree& tree, std::vector<Cost> self, Detail detail);

// Callers stand on the functions where the cost arose.
Layout lay_out_bottom_up(const CallTree& tree, const std::vector<Cost>& self, Detail detail);

// One side's samples in their order, with only neighbours merged.
Layout lay_out_in_order(const CallTree& tree, std::size_t side, bool reverse, Detail detail);

}  // namespace whyslow::flamegraph
