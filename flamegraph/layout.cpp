#include "flamegraph/layout.h"

#include <algorithm>
#include <numeric>
#include <queue>
#include <span>
#include <utility>

namespace whyslow::flamegraph {
namespace {

std::string_view name_of(const CallTree& tree, std::uint32_t function) { return tree.functions[function].name; }

// Each function's place in the order of names, so that sorting compares numbers.
std::vector<std::uint32_t> name_ranks(const CallTree& tree) {
  std::vector<std::uint32_t> by_name(tree.functions.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::sort(by_name, {}, [&](std::uint32_t function) { return name_of(tree, function); });
  std::vector<std::uint32_t> ranks(by_name.size());
  for (size_t rank = 0; rank < by_name.size(); ++rank) ranks[by_name[rank]] = rank;
  return ranks;
}

// Applies a Detail while the boxes are made, so that most of those which would be crowded out never are.
class BoxFilter {
 public:
  BoxFilter(Detail detail, double root_width) : detail_(detail), root_width_(root_width) { widest_.push(root_width); }

  // Asked once for each box. One that passes may still be crowded out by later ones.
  bool passes(double width) {
    if (width <= 0 || width < root_width_ * detail_.min_share) return false;
    if (detail_.most_boxes == 0) return true;
    if (is_crowded_out(width)) return false;
    widest_.push(width);
    if (widest_.size() > detail_.most_boxes + 1) widest_.pop();
    // A very deep stack is no reason to drop frames that matter.
    if (widest_.size() > detail_.most_boxes) limit_ = std::min(widest_.top(), root_width_ / 200);
    return true;
  }

  Layout finish(std::vector<Box> boxes) {
    if (limit_ > 0) std::erase_if(boxes, [&](const Box& box) { return is_crowded_out(box.cost.width); });
    return {std::move(boxes), has_crowded_out_ ? limit_ : 0};
  }

 private:
  bool is_crowded_out(double width) {
    has_crowded_out_ |= width <= limit_;
    return width <= limit_;
  }

  Detail detail_;
  double root_width_;
  std::priority_queue<double, std::vector<double>, std::greater<>> widest_;
  double limit_ = 0;
  bool has_crowded_out_ = false;
};

}  // namespace

Layout lay_out_top_down(const CallTree& tree, std::vector<Cost> self, Detail detail) {
  const std::vector<Cost> totals = with_callees(tree, std::move(self));
  BoxFilter filter(detail, totals[0].width);

  // Children as linked lists, for the nodes that are drawn. The root is no one's child, so 0 ends a list.
  std::vector<std::uint32_t> first_child(tree.nodes.size());
  std::vector<std::uint32_t> next_sibling(tree.nodes.size());
  std::vector<bool> is_drawn(tree.nodes.size());
  is_drawn[0] = true;
  for (std::uint32_t node = 1; node < tree.nodes.size(); ++node) {
    const std::uint32_t parent = tree.nodes[node].parent;
    if (!is_drawn[parent]) continue;
    next_sibling[node] = std::exchange(first_child[parent], node);
    is_drawn[node] = filter.passes(totals[node].width);
  }

  std::vector<Box> boxes;
  boxes.reserve(std::count(is_drawn.begin(), is_drawn.end(), true));
  std::vector<std::pair<std::uint32_t, Box>> pending{{0, Box{.cost = totals[0]}}};
  std::vector<std::uint32_t> children;
  while (!pending.empty()) {
    const auto [node, box] = pending.back();
    pending.pop_back();
    boxes.push_back(box);
    children.clear();
    for (std::uint32_t child = first_child[node]; child != 0; child = next_sibling[child]) children.push_back(child);
    if (std::ranges::none_of(children, [&](std::uint32_t child) { return is_drawn[child]; })) continue;
    std::ranges::sort(children, {}, [&](std::uint32_t child) { return name_of(tree, tree.nodes[child].function); });
    const size_t first = pending.size();
    double start = box.start;
    for (const std::uint32_t child : children) {
      if (is_drawn[child])
        pending.push_back({child, {tree.nodes[child].function, box.depth + 1, start, totals[child]}});
      start += totals[child].width;
    }
    std::reverse(pending.begin() + first, pending.end());
  }
  return filter.finish(std::move(boxes));
}

Layout lay_out_bottom_up(const CallTree& tree, const std::vector<Cost>& self, Detail detail) {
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
  BoxFilter filter(detail, total.width);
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
      if (filter.passes(caller.cost.width)) pending.emplace_back(std::span(from, to), caller);
      start += caller.cost.width;
    }
    std::reverse(pending.begin() + first, pending.end());
  }
  return filter.finish(std::move(boxes));
}

Layout lay_out_in_order(const CallTree& tree, std::size_t side, bool reverse, Detail detail) {
  const Source& source = tree.sources[side];
  const Profile& profile = *source.profile;
  BoxFilter filter(detail, profile.total() * source.scale);
  std::vector<Box> boxes{Box{}};
  std::vector<size_t> open{0};
  double now = 0;
  const auto close_from = [&](size_t depth) {
    for (; open.size() > depth; open.pop_back()) {
      Box& box = boxes[open.back()];
      box.cost = {0, now - box.start, now - box.start};
      if (box.depth > 0 && !filter.passes(box.cost.width)) boxes.resize(open.back());  // With all that stood on it.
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
  return filter.finish(std::move(boxes));
}

}  // namespace whyslow::flamegraph
