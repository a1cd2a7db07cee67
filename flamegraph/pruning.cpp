#include "flamegraph/pruning.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace whyslow::flamegraph {
namespace {

// Each try reads every stack, so the least share of a wide frame rises in large steps.
constexpr float kStepBetweenTries = 4;

// A sample's shares of all the types that it has, added up: what is narrow in time may be wide in bytes.
std::vector<float> shares_of_samples(const Source& source) {
  const Profile& profile = *source.profile;
  std::vector<float> shares(profile.samples().size());
  for (size_t type = 0; type < profile.types().size(); ++type) {
    double total = 0;
    for (size_t sample = 0; sample < shares.size(); ++sample) total += drawn_value(source, sample, type);
    for (size_t sample = 0; sample < shares.size() && total > 0; ++sample) {
      shares[sample] += static_cast<float>(drawn_value(source, sample, type) / total);
    }
  }
  return shares;
}

class Pruner {
 public:
  Pruner(CallTree& tree, const std::array<std::vector<std::uint32_t>, 2>& frame_functions, size_t most_nodes)
      : tree_(tree), most_nodes_(most_nodes), marker_(tree.functions.size()) {
    tree.functions.push_back({kLeftOutFrame, {}, 0, Origin::marker});
    self_shares_.resize(tree.functions.size());
    for (const size_t side : {kBase, kHead}) {
      if (tree.sources[side].profile != nullptr) add_side(side, frame_functions[side]);
    }
    // Half of the nodes are enough for the last functions of all stacks, once nothing else is wide.
    if (std::vector<float> ranked = self_shares_; ranked.size() > most_nodes / 2) {
      std::ranges::nth_element(ranked, ranked.begin() + most_nodes / 2, std::greater());
      least_self_share_ = ranked[most_nodes / 2];
    }
  }

  // Whether the tree fits, with the frames above this share.
  bool try_keeping(float least_share) {
    nodes_ = {};
    const auto on_each_side = [&](auto fits) { return std::ranges::all_of(sides_, fits); };
    // A frame that is wide on one side is there for both, or it would seem new or gone.
    if (!on_each_side([&](const PrunedSide& side) { return add_wide_frames(side, least_share); })) return false;
    // The same wide frames as in the last try would fail in the same way.
    return std::exchange(last_wide_frames_, nodes_.size()) != nodes_.size() &&
           on_each_side([&](const PrunedSide& side) { return place_samples(side); });
  }

  std::vector<CallTree::Node> release() && { return std::move(nodes_).release(); }

 private:
  struct PrunedSide {
    const Profile& profile;
    const std::vector<std::uint32_t>& frame_functions;
    std::vector<std::uint32_t>& nodes;  // Of each stack.
    std::vector<float> shares;          // Likewise, with callees.

    const StackNode& stack(size_t id) const { return profile.node(static_cast<StackId>(id)); }
    std::uint32_t function(size_t id) const { return frame_functions[index(stack(id).frame)]; }
  };

  void add_side(size_t number, const std::vector<std::uint32_t>& frame_functions) {
    const Profile& profile = *tree_.sources[number].profile;
    PrunedSide side{profile, frame_functions, tree_.stack_nodes[number], std::vector<float>(profile.stack_count())};
    side.nodes.resize(profile.stack_count());
    const std::vector<float> shares = shares_of_samples(tree_.sources[number]);
    for (size_t sample = 0; sample < shares.size(); ++sample) {
      const size_t stack = index(profile.samples()[sample].stack);
      side.shares[stack] += shares[sample];
      if (stack > 0) self_shares_[side.function(stack)] += shares[sample];
    }
    for (size_t stack = side.shares.size() - 1; stack > 0; --stack) {
      side.shares[index(side.stack(stack).parent)] += side.shares[stack];
    }
    sides_.push_back(std::move(side));
  }

  bool fits() const { return nodes_.size() <= most_nodes_; }

  bool add_wide_frames(const PrunedSide& side, float least_share) {
    for (size_t stack = 1; stack < side.nodes.size() && fits(); ++stack) {
      if (side.shares[stack] <= least_share) continue;
      side.nodes[stack] = nodes_.find_or_add(side.nodes[index(side.stack(stack).parent)], side.function(stack));
    }
    return fits();
  }

  bool place_samples(const PrunedSide& side) {
    // Each stack goes as far as the wide frames lead.
    std::vector<bool> is_cut(side.nodes.size());
    for (size_t stack = 1; stack < side.nodes.size(); ++stack) {
      const size_t parent = index(side.stack(stack).parent);
      const std::uint32_t child = is_cut[parent] ? 0 : nodes_.find(side.nodes[parent], side.function(stack));
      is_cut[stack] = child == 0;
      side.nodes[stack] = is_cut[stack] ? side.nodes[parent] : child;
    }
    for (const Sample& sample : side.profile.samples()) {
      const size_t stack = index(sample.stack);
      if (!is_cut[stack]) continue;
      is_cut[stack] = false;  // Further samples may have the same stack.
      std::uint32_t& node = side.nodes[stack];
      node = nodes_.find_or_add(node, marker_);
      if (self_shares_[side.function(stack)] > least_self_share_) node = nodes_.find_or_add(node, side.function(stack));
      if (!fits()) return false;
    }
    return true;
  }

  CallTree& tree_;
  const size_t most_nodes_;
  const std::uint32_t marker_;
  std::vector<PrunedSide> sides_;
  std::vector<float> self_shares_;  // Of each function.
  float least_self_share_ = 0;
  size_t last_wide_frames_ = 0;
  PrefixTree<CallTree::Node, std::uint32_t> nodes_;
};

double share_below_marker(const CallTree& tree) {
  const std::vector<Cost> totals = with_callees(tree, self_costs(tree));
  double below = 0;
  for (size_t node = 1; node < totals.size(); ++node) {
    if (tree.nodes[node].function + 1 == tree.functions.size()) below += totals[node].width;
  }
  return below > 0 ? below / totals[0].width : 0;
}

}  // namespace

void fill_pruned(CallTree& tree, const std::array<std::vector<std::uint32_t>, 2>& frame_functions,
                 std::size_t most_nodes) {
  Pruner pruner(tree, frame_functions, most_nodes);
  float least_share = 1.0F / static_cast<float>(most_nodes);
  while (!pruner.try_keeping(least_share)) least_share *= kStepBetweenTries;
  tree.nodes = std::move(pruner).release();
  tree.left_out = share_below_marker(tree);
}

}  // namespace whyslow::flamegraph
