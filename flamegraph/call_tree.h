#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "flamegraph/graph_input.h"
#include "flamegraph/labels.h"
#include "model/side.h"

namespace whyslow::flamegraph {

// A profile that stands alone is the head.
using Sources = BothSides<Source>;

struct Function {
  std::string_view name;
  std::string_view file;
  std::uint32_t line = 0;
  Origin origin = Origin::own;
};

// A page of this many frames takes about 5 MB, and opens in half a second.
inline constexpr std::size_t kMostNodes = 1'200'000;
inline constexpr std::string_view kLeftOutFrame = "[left out]";

// The stacks of one or two profiles, merged by function name. It refers to the profiles' strings.
struct CallTree {
  struct Node {
    std::uint32_t parent = 0;  // Below the node's own index.
    std::uint32_t function = 0;
  };

  // Profiles with more stack nodes than `most_nodes`, which is at least 4, lose narrow frames: see pruning.h.
  explicit CallTree(const Sources& sides, std::size_t most_nodes = kMostNodes);

  // For the stack of a sample.
  std::uint32_t node_of(std::size_t side, StackId stack) const { return stack_nodes[side][index(stack)]; }

  Sources sources;
  std::vector<Function> functions{{"all", {}, 0, Origin::marker}};
  std::vector<Node> nodes{Node{}};
  std::array<std::vector<std::uint32_t>, 2> stack_nodes;
  double left_out = 0;  // The share of the cost whose stacks lost frames.
};

// Width is the sum over stacks of the larger side, so that code which vanished keeps its place.
struct Cost {
  double base = 0;
  double head = 0;
  double width = 0;

  Cost& operator+=(const Cost& other) {
    base += other.base;
    head += other.head;
    width += other.width;
    return *this;
  }
};

// For each node, in each profile's default sample type. With `alone`, only that side counts, and as the head.
std::vector<Cost> self_costs(const CallTree& tree, std::optional<std::size_t> alone = {});
std::vector<Cost> with_callees(const CallTree& tree, std::vector<Cost> self);

}  // namespace whyslow::flamegraph
