#include "flamegraph/call_tree.h"

#include <absl/strings/string_view.h>

#include <algorithm>

#include "collectors/profile/ownership.h"
#include "flamegraph/pruning.h"

namespace whyslow::flamegraph {
namespace {

using FunctionIds = absl::flat_hash_map<absl::string_view, std::uint32_t>;

std::vector<std::uint32_t> functions_of_frames(const Source& source, FunctionIds& ids, std::vector<Function>& known) {
  const Profile& profile = *source.profile;
  std::vector<std::uint32_t> functions(profile.frame_count());
  const std::vector<bool> is_users = user_frames(profile);
  ids.reserve(std::min(profile.frame_count(), profile.string_count()));
  for (size_t id = 0; id < functions.size(); ++id) {
    const Frame& frame = profile.frame(static_cast<FrameId>(id));
    std::string_view name = profile.text(frame.function);
    if (source.renames != nullptr) {
      if (const auto renamed = source.renames->find(std::string(name)); renamed != source.renames->end()) {
        name = renamed->second;
      }
    }
    const auto [entry, is_new] = ids.try_emplace(absl::string_view(name.data(), name.size()), known.size());
    if (is_new)
      known.push_back({name, profile.text(frame.file), frame.start_line, origin_of(profile, frame, is_users[id])});
    functions[id] = entry->second;
  }
  return functions;
}

void fill_whole(CallTree& tree, const std::array<std::vector<std::uint32_t>, 2>& frame_functions) {
  PrefixTree<CallTree::Node, std::uint32_t> nodes;
  for (const size_t side : {kHead, kBase}) {
    const Profile* profile = tree.sources[side].profile;
    if (profile == nullptr) continue;
    // With one frame for each function, as in folded stacks, the profile's own tree needs no merging.
    const bool merged =
        tree.sources[1 - side].profile == nullptr && tree.functions.size() - 1 == profile->frame_count();
    tree.nodes.reserve(profile->stack_count());
    std::vector<std::uint32_t>& mapped = tree.stack_nodes[side];
    mapped.resize(profile->stack_count());
    for (size_t stack = 1; stack < mapped.size(); ++stack) {
      const StackNode& from = profile->node(static_cast<StackId>(stack));
      const CallTree::Node node{mapped[index(from.parent)], frame_functions[side][index(from.frame)]};
      mapped[stack] = merged ? tree.nodes.size() : nodes.find_or_add(node.parent, node.function);
      if (mapped[stack] == tree.nodes.size()) tree.nodes.push_back(node);
    }
  }
}

}  // namespace

CallTree::CallTree(const Sources& sides, std::size_t most_nodes) : sources(sides) {
  FunctionIds function_ids;
  std::array<std::vector<std::uint32_t>, 2> frame_functions;
  size_t stacks = 0;
  for (const size_t side : {kHead, kBase}) {
    if (sources[side].profile == nullptr) continue;
    frame_functions[side] = functions_of_frames(sources[side], function_ids, functions);
    stacks += sources[side].profile->stack_count();
  }
  if (stacks > most_nodes) {
    fill_pruned(*this, frame_functions, most_nodes);
  } else {
    fill_whole(*this, frame_functions);
  }
}

std::vector<Cost> self_costs(const CallTree& tree, std::optional<std::size_t> alone) {
  std::vector<Cost> costs(tree.nodes.size());
  for (const size_t side : {kBase, kHead}) {
    const Profile* profile = tree.sources[side].profile;
    if (profile == nullptr || side != alone.value_or(side)) continue;
    for (size_t sample = 0; sample < profile->samples().size(); ++sample) {
      Cost& cost = costs[tree.node_of(side, profile->samples()[sample].stack)];
      (side == kBase && !alone ? cost.base : cost.head) +=
          drawn_value(tree.sources[side], sample, profile->default_type());
      cost.width = std::max(cost.base, cost.head);
    }
  }
  return costs;
}

std::vector<Cost> with_callees(const CallTree& tree, std::vector<Cost> self) {
  for (size_t node = tree.nodes.size() - 1; node > 0; --node) self[tree.nodes[node].parent] += self[node];
  return self;
}

}  // namespace whyslow::flamegraph
