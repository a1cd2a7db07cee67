#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <utility>
#include <vector>

namespace whyslow {

// Paths of keys that share their beginnings. A Node has a `parent` and a key, in that order. The root's id is 0, and a
// parent's id is below its children's.
template <typename Node, typename Key>
class PrefixTree {
 public:
  using Id = decltype(Node::parent);

  std::size_t size() const { return nodes_.size(); }
  const Node& operator[](Id id) const { return nodes_[static_cast<std::size_t>(id)]; }
  // Upper bounds will do, since room for nodes costs nothing until it is used.
  void reserve(std::size_t nodes, std::size_t paths) {
    nodes_.reserve(nodes);
    branches_.reserve(paths);
  }
  std::vector<Node> release() && { return std::move(nodes_); }

  // The root where there is no such child.
  Id find(Id parent, Key key) const {
    if (is_next_node(parent, key)) return next_to(parent);
    const auto found = branches_.find(std::pair(parent, key));
    return found == branches_.end() ? Id{} : found->second;
  }

  Id find_or_add(Id parent, Key key) {
    const auto added = static_cast<Id>(nodes_.size());
    if (next_to(parent) != added) {
      if (is_next_node(parent, key)) return next_to(parent);
      if (const auto [entry, is_new] = branches_.try_emplace(std::pair(parent, key), added); !is_new)
        return entry->second;
    }
    nodes_.push_back({parent, key});
    return added;
  }

 private:
  static Id next_to(Id id) { return static_cast<Id>(static_cast<std::uint32_t>(id) + 1); }

  bool is_next_node(Id parent, Key key) const {
    if (static_cast<std::size_t>(next_to(parent)) == nodes_.size()) return false;
    const auto& [its_parent, its_key] = (*this)[next_to(parent)];
    return its_parent == parent && its_key == key;
  }

  std::vector<Node> nodes_{Node{}};
  // The nodes that do not directly follow their parent. A path that is added from the root on makes at most one.
  absl::flat_hash_map<std::pair<Id, Key>, Id> branches_;
};

}  // namespace whyslow
