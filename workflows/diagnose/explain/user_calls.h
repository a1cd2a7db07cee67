#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <map>
#include <string>
#include <vector>

#include "collectors/profile/profile.h"
#include "model/side.h"
#include "workflows/diagnose/explain/thread_activity.h"

namespace whyslow::explain {

enum class FunctionId : std::uint32_t { none = 0 };
enum class NodeId : std::uint32_t { root = 0 };

struct Function {
  std::string name;                // In the head.
  std::vector<std::string> files;  // Several where it moved, or where file-local functions share the name.
  int line = 0;                    // In the first of those files.
  std::string module;              // The binary that holds it.
  bool inlined = false;            // Somewhere.
  BothSides<bool> seen{};
  bool is_merged = false;  // Then one side does not show the calls that are inlined in it.
};

// Where one profile's frames and stacks lie in a CallTree.
struct Placement {
  const Profile* profile = nullptr;
  std::vector<FunctionId> function_of_frame;  // `none` for library and kernel code.
  std::vector<NodeId> node_of_sample;
  std::vector<Activity> activity_of_sample;
  std::vector<bool> is_on_main_thread;  // By stack.
  std::vector<bool> is_left_out;        // By stack: the cost of whyslow's own marks, and time that no sample placed.
};

// The calls between the user's functions, shared by all profiles of both sides. Library and kernel frames count as
// part of the function that called them, and direct recursion is one call.
class CallTree {
 public:
  struct Node {
    NodeId parent{};  // Below this node's own id.
    FunctionId function{};
  };

  // `renames` leads from plain names in the base to those in the head. See also shared_names().
  CallTree(std::map<std::string, std::string> renames, const std::map<std::string, std::string>& shared_names);

  void reserve(size_t stacks, size_t samples) { nodes_.reserve(stacks, samples); }
  // Adds the profile's stacks, once. The profile must outlive the tree.
  const Placement& place(const Profile& profile, size_t side);

  size_t node_count() const { return nodes_.size(); }
  size_t function_count() const { return functions_.size(); }
  Node node(NodeId id) const { return nodes_[id]; }
  const Function& function(FunctionId id) const { return functions_[index(id)]; }
  // Also for a function that no sample saw.
  FunctionId function_named(const std::string& plain);
  // The program's entry is on every stack, so naming it says little.
  bool is_entry(FunctionId id) const;
  // Outermost first.
  std::vector<FunctionId> path_to(NodeId id) const;

 private:
  FunctionId identify(const Profile& profile, const Frame& frame, size_t side, FunctionId known);
  void place_stacks(Placement& placed);

  std::map<std::string, std::string> renames_;
  std::vector<Function> functions_;
  PrefixTree<Node, FunctionId> nodes_;
  absl::flat_hash_map<std::string, FunctionId> function_ids_;
  std::map<std::pair<const Profile*, size_t>, Placement> placements_;
};

}  // namespace whyslow::explain
