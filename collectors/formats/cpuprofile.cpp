// V8's .cpuprofile, from Chrome and Node: a call tree, as a list of "nodes" or nested under "head", and the id of
// the node of each sample.

#include <fmt/core.h>

#include <algorithm>

#include "collectors/formats/json_walk.h"
#include "collectors/formats/reader.h"

namespace whyslow::formats {
namespace {

class CpuprofileReader : public JsonVisitor {
 public:
  explicit CpuprofileReader(Reading& reading) : reading_(reading), profile_(reading.profile) {
    profile_ = Profile({{"samples", "count"}, {"time", "nanoseconds"}}, 0);
  }

  void open(std::string_view path) override {
    const bool is_child = !open_.empty() && below_node(path) == "/children/*";
    if (!is_child && path != "/nodes/*" && path != "/head") return;
    nodes_.push_back({.parent = is_child ? open_.back().node : kNone});
    open_.push_back({nodes_.size() - 1, path.size()});
  }

  void close(std::string_view path) override {
    if (!open_.empty() && path.size() == open_.back().path_size) open_.pop_back();
  }

  void number(std::string_view path, double value) override {
    if (path == "/samples/*") return samples_.push_back(json_index(reading_.input, value));
    if (path == "/timeDeltas/*") return times_us_.push_back(value + (times_us_.empty() ? 0 : times_us_.back()));
    if (path == "/timestamps/*") return times_us_.push_back(value);
    if (open_.empty()) return;
    const std::size_t number = open_.back().node;
    const std::string_view field = below_node(path);
    if (field == "/id") by_id_[json_index(reading_.input, value)] = number;
    if (field == "/hitCount") nodes_[number].hits = value;
    if (field == "/children/*") children_.emplace_back(number, json_index(reading_.input, value));
    if (field == "/parent") parents_.emplace_back(number, json_index(reading_.input, value));
    // Lines count from 0 in a callFrame, and from 1 in the nested layout.
    if (field == "/callFrame/lineNumber" && value >= 0) nodes_[number].line = json_index(reading_.input, value) + 1;
    if (field == "/lineNumber" && value >= 0) nodes_[number].line = json_index(reading_.input, value);
  }

  void text(std::string_view path, std::string_view value) override {
    if (open_.empty()) return;
    const std::string_view field = below_node(path);
    Node& node = nodes_[open_.back().node];
    if (field == "/callFrame/functionName" || field == "/functionName") node.function = profile_.intern(value);
    if (field == "/callFrame/url" || field == "/url") node.url = profile_.intern(value);
  }

  void finish() {
    if (nodes_.empty()) {
      reading_.input.fail(
          "the cpuprofile has neither \"nodes\" nor \"head\". A trace from Chrome's Performance panel is not read: "
          "open it in speedscope, and export it from there.");
    }
    for (const auto& [parent, child_id] : children_) nodes_[node_with_id(child_id)].parent = parent;
    for (const auto& [child, parent_id] : parents_) nodes_[child].parent = node_with_id(parent_id);
    // A sample lasts until the next one. V8's clock sometimes steps back.
    double reached_us = times_us_.empty() ? 0 : times_us_.front();
    for (std::size_t at = 0; at < samples_.size(); ++at) {
      const double next_us = at + 1 < times_us_.size() ? std::max(reached_us, times_us_[at + 1]) : reached_us;
      reading_.add({stack_of(node_with_id(samples_[at]))}, {{1, (next_us - reached_us) * 1e3}});
      reached_us = next_us;
    }
    for (std::size_t node = 0; samples_.empty() && node < nodes_.size(); ++node) {
      if (nodes_[node].hits > 0) reading_.add({stack_of(node)}, {{nodes_[node].hits, 0}});
    }
  }

 private:
  static constexpr std::size_t kNone = SIZE_MAX;
  struct Node {
    std::size_t parent = kNone;
    StringId function{};
    StringId url{};
    std::uint32_t line = 0;
    double hits = 0;
    bool is_placed = false;
    StackId stack{};
    std::size_t depth = 0;
  };
  struct OpenNode {
    std::size_t node;
    std::size_t path_size;
  };

  std::string_view below_node(std::string_view path) const { return path.substr(open_.back().path_size); }

  std::size_t node_with_id(std::uint32_t id) const {
    const auto found = by_id_.find(id);
    if (found == by_id_.end()) reading_.input.fail(fmt::format("node {} is used and never defined", id));
    return found->second;
  }

  // Anonymous functions are told apart by their place.
  Frame frame_of(const Node& node) {
    Frame frame{.function = node.function, .file = node.url, .start_line = node.line};
    if (node.function != StringId::empty) return frame;
    const std::string_view url = profile_.text(node.url);
    const std::string_view file = url.substr(url.rfind('/') + 1, 200);
    frame.function = profile_.intern(file.empty() ? "(anonymous)" : fmt::format("(anonymous {}:{})", file, node.line));
    return frame;
  }

  StackId stack_of(std::size_t leaf) {
    std::vector<std::size_t> unplaced;
    for (std::size_t node = leaf; node != kNone && !nodes_[node].is_placed; node = nodes_[node].parent) {
      unplaced.push_back(node);
      if (unplaced.size() > nodes_.size()) reading_.input.fail("a node of the call tree is its own ancestor");
    }
    for (auto number = unplaced.rbegin(); number != unplaced.rend(); ++number) {
      Node& node = nodes_[*number];
      node.is_placed = true;
      if (node.parent == kNone && profile_.text(node.function) == "(root)") continue;
      const Node caller = node.parent == kNone ? Node{} : nodes_[node.parent];
      reading_.check_depth(node.depth = caller.depth + 1);
      node.stack = profile_.push(caller.stack, profile_.intern(frame_of(node)));
    }
    return nodes_[leaf].stack;
  }

  Reading& reading_;
  Profile& profile_;
  std::vector<Node> nodes_;
  std::vector<OpenNode> open_;
  absl::flat_hash_map<std::uint32_t, std::size_t> by_id_;
  std::vector<std::pair<std::size_t, std::uint32_t>> children_;  // A node, and the id of a child.
  std::vector<std::pair<std::size_t, std::uint32_t>> parents_;   // A node, and the id of its parent.
  std::vector<std::uint32_t> samples_;
  std::vector<double> times_us_;
};

}  // namespace

bool is_cpuprofile(std::string_view head) {
  return has_json_key(head, {"callFrame", "hitCount", "timeDeltas", "traceEvents"}) ||
         (has_json_key(head, {"samples"}) && has_json_key(head, {"startTime", "endTime"}));
}

void read_cpuprofile(Reading& reading) {
  CpuprofileReader reader(reading);
  walk_json(reading.input, reader);
  reader.finish();
}

}  // namespace whyslow::formats
