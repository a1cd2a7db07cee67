#include "flamegraph/packing.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <boost/beast/core/detail/base64.hpp>
#include <limits>
#include <new>

#include "flamegraph/call_tree.h"
#include "flamegraph/noise.h"
#include "support/escape.h"

namespace whyslow::flamegraph {
namespace {

constexpr size_t kNodesWithoutPreview = 30'000;
constexpr size_t kNodesNeverPruned = 2000;  // About what one window can draw.
constexpr double kPreviewShare = 1.0 / 2000;

void append_varint(std::string& bytes, std::uint32_t number) {
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number);
}

void append_float(std::string& bytes, double value) {
  const auto bits =
      std::bit_cast<std::uint32_t>(static_cast<float>(std::min<double>(value, std::numeric_limits<float>::max())));
  for (const int shift : {0, 8, 16, 24}) bytes += static_cast<char>(bits >> shift);
}

std::string deflated_base64(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string deflated(size, '\0');
  const int level = 3;  // Higher ones take several times as long, for a few percent.
  if (compress2(reinterpret_cast<Bytef*>(deflated.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                bytes.size(), level) != Z_OK) {
    throw std::bad_alloc();
  }
  namespace base64 = boost::beast::detail::base64;
  std::string text(base64::encoded_size(size), '\0');
  base64::encode(text.data(), deflated.data(), size);
  return text;
}

// Writes a JSON header on one line, then columns of numbers. A Packer is used once.
class Packer {
 public:
  // The cost of a node that is not `kept` goes to its nearest ancestor that is.
  Packer(const Graph& graph, const CallTree& tree, const std::vector<bool>& kept)
      : sides_{&graph.base, &graph.head},
        main_(*(graph.head.source.profile != nullptr ? graph.head : graph.base).source.profile),
        tree_(tree),
        kept_(kept) {}

  std::string pack() && {
    choose_types();
    write_tree();
    const std::string base = write_side(kBase);
    const std::string head = write_side(kHead);
    std::vector<std::string> types;
    for (const auto& columns : types_) {
      const SampleType& type = main_.types()[columns[sides_[kHead]->source.profile != nullptr ? kHead : kBase]];
      types.push_back(fmt::format(R"({{"name":{},"unit":{}}})", json_string(type.name), json_string(unit_of(type))));
    }
    std::vector<std::string_view> labels(label_numbers_.size());
    for (const auto& [text, number] : label_numbers_) labels[number] = text;
    return deflated_base64(
        fmt::format(R"({{"nodes":{},"leftOut":{},"types":[{}],"labels":[{}],"functions":[{}],"base":{},"head":{}}})"
                    "\n{}",
                    node_count_, tree_.left_out, fmt::join(types, ","), fmt::join(labels, ","),
                    fmt::join(functions_, ","), base, head, columns_));
  }

 private:
  // The default types, then the others that every side has.
  void choose_types() {
    if (main_.types().empty()) return;
    const Profile& base = sides_[kBase]->source.profile != nullptr ? *sides_[kBase]->source.profile : main_;
    types_.push_back({base.default_type(), main_.default_type()});
    for (size_t type = 0; type < main_.types().size(); ++type) {
      const auto in_base = base.find_type(main_.types()[type].name);
      if (type != main_.default_type() && in_base) types_.push_back({*in_base, type});
    }
  }

  // In preorder, which makes each subtree a range, and each node's parent follow from its depth.
  void write_tree() {
    const auto& nodes = tree_.nodes;
    std::vector<std::uint32_t> sizes(nodes.size(), 1);
    for (size_t node = nodes.size() - 1; node > 0; --node) sizes[nodes[node].parent] += kept_[node] ? sizes[node] : 0;
    node_count_ = sizes[0];
    places_.resize(nodes.size());
    std::vector<std::uint32_t> next_place(nodes.size(), 1);
    std::vector<std::array<std::uint32_t, 2>> placed(node_count_);  // Function and depth.
    for (size_t node = 1; node < nodes.size(); ++node) {
      const auto [parent, function] = nodes[node];
      places_[node] = kept_[node] ? next_place[parent] : places_[parent];
      if (!kept_[node]) continue;
      next_place[parent] += sizes[node];
      next_place[node] = places_[node] + 1;
      placed[places_[node]] = {function, placed[places_[parent]][1] + 1};
    }
    std::vector<int> numbers(tree_.functions.size(), -1);
    for (const auto& [function, depth] : placed) {
      if (numbers[function] < 0) numbers[function] = add_function(tree_.functions[function]);
      append_varint(columns_, numbers[function]);
    }
    for (size_t place = 1; place < placed.size(); ++place) {
      append_varint(columns_, placed[place - 1][1] + 1 - placed[place][1]);
    }
  }

  int add_function(const Function& function) {
    const std::string label = short_name(function.name);
    const std::string place =
        function.line > 0 ? fmt::format("{}:{}", function.file, function.line) : std::string(function.file);
    functions_.push_back(fmt::format("[{},{},{},{}]", json_string(function.name), index(function.origin),
                                     json_string(label == function.name ? "" : label), json_string(place)));
    return functions_.size() - 1;
  }

  // Without the run, so that the runs' samples merge. A profile may know labels that no sample has: they get no number.
  std::vector<std::uint32_t> number_labels(const Profile& profile) {
    std::vector<bool> is_used(profile.labels_count());
    for (const Sample sample : profile.samples()) is_used[index(sample.labels)] = true;
    std::vector<std::uint32_t> numbers(is_used.size());
    for (size_t id = 0; id < numbers.size(); ++id) {
      if (!is_used[id]) continue;
      std::vector<std::string> fields;
      for (const auto& [key, value] : profile.labels(static_cast<LabelsId>(id))) {
        if (profile.text(key) == label::run) continue;
        fields.push_back(fmt::format("[{},{}]", json_string(profile.text(key)), json_string(profile.text(value))));
      }
      const std::string text = fmt::format("[{}]", fmt::join(fields, ","));
      numbers[id] = label_numbers_.try_emplace(text, label_numbers_.size()).first->second;
    }
    return numbers;
  }

  std::string write_side(size_t side) {
    const Source& source = sides_[side]->source;
    if (source.profile == nullptr) return "null";
    const std::vector<std::uint32_t> labels = number_labels(*source.profile);
    const auto key_of = [&](Sample sample) {
      return std::array{places_[tree_.node_of(side, sample.stack)], labels[index(sample.labels)]};
    };
    std::vector<std::pair<std::array<std::uint32_t, 2>, std::uint32_t>> samples;
    for (const Sample sample : source.profile->samples()) samples.emplace_back(key_of(sample), samples.size());
    std::ranges::sort(samples);

    std::vector<std::string> columns(2 + types_.size());
    size_t count = 0;
    std::uint32_t last_place = 0;
    for (auto from = samples.begin(), to = from; from != samples.end(); from = to, ++count) {
      to = std::find_if(from, samples.end(), [&](const auto& other) { return other.first != from->first; });
      append_varint(columns[0], from->first[0] - last_place);
      append_varint(columns[1], from->first[1]);
      last_place = from->first[0];
      for (size_t type = 0; type < types_.size(); ++type) {
        double sum = 0;
        for (auto sample = from; sample != to; ++sample) sum += drawn_value(source, sample->second, types_[type][side]);
        append_float(columns[2 + type], sum);
      }
    }
    for (const std::string& column : columns) columns_ += column;

    std::vector<std::string> noise;
    for (const auto& type : types_) {
      const Noise found = sides_[1 - side]->source.profile != nullptr ? noise_of(source, type[side]) : Noise{};
      noise.push_back(fmt::format(R"({{"linear":{:.4g},"quadratic":{:.4g}}})", found.linear, found.quadratic));
    }
    std::vector<std::string> threads;
    for (const ThreadTimeline& thread : sides_[side]->timeline) {
      std::vector<std::string> spans;
      for (const ThreadTimeline::Span& span : thread.spans) {
        spans.push_back(
            fmt::format("[{:.0f},{:.0f},{}]", span.start_ns, span.end_ns, fmt::join(key_of(span.sample), ",")));
      }
      threads.push_back(fmt::format(R"({{"name":{},"spans":[{}]}})", json_string(thread.name), fmt::join(spans, ",")));
    }
    return fmt::format(R"({{"samples":{},"noise":[{}],"threads":[{}]}})", count, fmt::join(noise, ","),
                       fmt::join(threads, ","));
  }

  const std::array<const GraphSide*, 2> sides_;
  const Profile& main_;
  const CallTree& tree_;
  const std::vector<bool>& kept_;
  std::vector<std::array<size_t, 2>> types_;  // Each type's index in the base and in the head.
  std::vector<std::uint32_t> places_;
  std::uint32_t node_count_ = 0;
  std::vector<std::string> functions_;
  absl::flat_hash_map<std::string, std::uint32_t> label_numbers_;
  std::string columns_;
};

PackedGraph pack_tree(const Graph& graph, const CallTree& tree) {
  std::vector<bool> kept(tree.nodes.size(), true);
  PackedGraph packed{.whole = Packer(graph, tree, kept).pack(), .nodes = tree.nodes.size()};
  if (tree.nodes.size() > kNodesWithoutPreview) {
    const std::vector<Cost> totals = with_callees(tree, self_costs(tree));
    for (size_t node = 1; node < kept.size(); ++node) kept[node] = totals[node].width > totals[0].width * kPreviewShare;
    packed.preview = Packer(graph, tree, kept).pack();
  }
  return packed;
}

PackedGraph pack_within(const Graph& graph, size_t most_nodes) {
  return pack_tree(graph, CallTree({graph.base.source, graph.head.source}, most_nodes));
}

}  // namespace

std::vector<PackedGraph> pack(std::span<const Graph> graphs, std::size_t most_bytes) {
  std::vector<PackedGraph> packed;
  size_t bytes = 0;
  for (const Graph& graph : graphs) {
    packed.push_back(graph.tree ? pack_tree(graph, *graph.tree) : pack_within(graph, kMostNodes));
    bytes += packed.back().size();
  }
  const auto spare_size = [](const PackedGraph& graph) { return graph.nodes > kNodesNeverPruned ? graph.size() : 0; };
  while (bytes > most_bytes) {
    const auto largest = std::ranges::max_element(packed, {}, spare_size);
    if (spare_size(*largest) == 0) break;
    bytes -= largest->size();
    *largest = pack_within(graphs[largest - packed.begin()], largest->nodes / 2);
    bytes += largest->size();
  }
  return packed;
}

}  // namespace whyslow::flamegraph
