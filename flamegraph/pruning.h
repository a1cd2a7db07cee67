#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "flamegraph/call_tree.h"

namespace whyslow::flamegraph {

// Gives a tree, which has only its functions so far, at most `most_nodes` nodes. A stack keeps its wide frames, then
// has kLeftOutFrame for the narrow ones, and then its last function. So each frame above that marker has its exact cost
// on both sides, and so has each function by itself, unless there are more functions than half the nodes.
// `frame_functions` has, for each side, the function of each frame.
void fill_pruned(CallTree& tree, const std::array<std::vector<std::uint32_t>, 2>& frame_functions,
                 std::size_t most_nodes);

}  // namespace whyslow::flamegraph
