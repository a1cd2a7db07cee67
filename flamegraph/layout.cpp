#include "flamegraph/layout.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace whyslow::flamegraph {
namespace {

// Each function's place in the order of names, so that sorting compares numbers.
std::vector<std::uint32_t> name_ranks(const CallTree& tree) {
  std::vector<std::uint32_t> by_name(tree.functions.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::sort(by_name, {}, [&](std::uint32_t function) { return tree.functions[function].name; });
  std::vector<std::uint32_t> ranks(by_name.size());
  for (size_t rank = 0; rank < by_name.size(); ++rank) ranks[by_name[rank]] = rank;
  return ranks;
}

bool is_drawn(const Cost& cost, double min_width) { return cost.width > 0 && cost.width >= min_width; }

}  // namespace

std::vector<Box> lay_out_top_down(const CallTree& tree, std::vector<Cost> self, double min_share) {
  const std::vector<Cost> totals = with_callees(tree, std::move(self));
  const double min_width = totals[0].width * min_share;
  const std::vector<std::uint32_t> ranks = name_ranks(tree);

  // Children as linked lists, for the nodes that are drawn. The root is no one's child, so 0 ends a list.
  std::vector<std::uint32_t> first_child(tree.nodes.size());
  std::vector<std::uint32_t> next_sibling(tree.nodes.size());
  for (std::uint32_t node = 1; node < tree.nodes.size(); ++node) {
    const std::uint32_t parent = tree.nodes[node].parent;
    if (is_drawn(totals[parent], min_width)) next_sibling[node] = std::exchange(first_child[parent], node);
  }

  std::vector<Box> boxes;
  std::vector<std::pair<std::uint32_t, Box>> pending{{0, Box{.cost = totals[0]}}};
  std::vector<std::pair<std::uint32_t, std::uint32_t>> children;  // Rank and node.
  while (!pending.empty()) {
    const auto [node, box] = pending.back();
    pending.pop_back();
    boxes.push_back(box);
    children.clear();
    for (std::uint32_t child = first_child[node]; child != 0; child = next_sibling[child]) {
      children.emplace_back(ranks[tree.nodes[child].function], child);
    }
    std::ranges::sort(children);
    const size_t first = pending.size();
    double start = box.start;
    for (const auto& [rank, child] : children) {
      if (is_drawn(totals[child], min_width)) {
        pending.push_back({child, {tree.nodes[child].function, box.depth + 1, start, totals[child]}});
      }
      start += totals[child].width;
    }
    std::reverse(pending.begin() + first, pending.end());
  }
  return boxes;
}

std::vector<Box> lay_out_bottom_up(const CallTree& tree, const std::vector<Cost>& self, double min_share) {
  // Each stack with a cost walks from its leaf to the root. A box owns the walks that have met the same functions.
  struct Walk {
    std::uint32_t leaf;
    std::uint32_t at;
    std::uint32_t rank;
  };
  std::vector<Walk> walks;
  Cost total;
  for (std::uint32_t node = 0; node < self.size(); ++node) {
    total += self[node];
    if (self[node].width > 0) walks.push_back({node, node, 0});
  }
  const std::vector<std::uint32_t> ranks = name_ranks(tree);
  const std::uint32_t ended = ranks.size();

  std::vector<Box> boxes;
  std::vector<std::pair<std::span<Walk>, Box>> pending{{walks, Box{.cost = total}}};
  while (!pending.empty()) {
    const auto [owned, box] = pending.back();
    pending.pop_back();
    boxes.push_back(box);
    for (Walk& walk : owned) walk.rank = walk.at == 0 ? ended : ranks[tree.nodes[walk.at].function];
    if (!std::ranges::is_sorted(owned, {}, &Walk::rank)) std::ranges::sort(owned, {}, &Walk::rank);
    const size_t first = pending.size();
    double start = box.start;
    for (auto from = owned.begin(), to = from; from != owned.end() && from->rank != ended; from = to) {
      Box caller{tree.nodes[from->at].function, box.depth + 1, start};
      for (; to != owned.end() && to->rank == from->rank; ++to) {
        caller.cost += self[to->leaf];
        to->at = tree.nodes[to->at].parent;
      }
      if (is_drawn(caller.cost, total.width * min_share)) pending.emplace_back(std::span(from, to), caller);
      start += caller.cost.width;
    }
    std::reverse(pending.begin() + first, pending.end());
  }
  return boxes;
}

std::vector<Box> lay_out_in_order(const CallTree& tree, std::size_t side, bool reverse, double min_share) {
  const Source& source = tree.sources[side];
  const Profile& profile = *source.profile;
  const double min_width = profile.total() * source.scale * min_share;
  std::vector<Box> boxes{Box{}};
  std::vector<size_t> open{0};
  double now = 0;
  const auto close_from = [&](size_t depth) {
    for (; open.size() > depth; open.pop_back()) {
      Box& box = boxes[open.back()];
      box.cost = {0, now - box.start, now - box.start};
      // Whatever stood on a box that is too narrow was too narrow itself, so this box is the last.
      if (box.depth > 0 && !is_drawn(box.cost, min_width)) boxes.pop_back();
    }
  };
  std::vector<std::uint32_t> path;
  for (size_t sample = 0; sample < profile.samples().size(); ++sample) {
    path.clear();
    for (auto node = tree.node_of(side, profile.samples()[sample].stack); node != 0; node = tree.nodes[node].parent) {
      path.push_back(tree.nodes[node].function);
    }
    if (!reverse) std::ranges::reverse(path);
    size_t shared = 0;
    while (shared < path.size() && shared + 1 < open.size() && boxes[open[shared + 1]].function == path[shared]) {
      ++shared;
    }
    close_from(shared + 1);
    for (; shared < path.size(); ++shared) {
      open.push_back(boxes.size());
      boxes.push_back({path[shared], static_cast<std::uint32_t>(shared + 1), now});
    }
    now += drawn_value(source, sample, profile.default_type());
  }
  close_from(0);
  return boxes;
}

}  // namespace whyslow::flamegraph
