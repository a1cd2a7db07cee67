#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/profile/prefix_tree.h"
#include "model/index.h"

namespace whyslow {

// Indices into one Profile's tables. They are dense, so `index(id)` can address a plain vector.
enum class StringId : std::uint32_t { empty = 0 };
enum class FrameId : std::uint32_t {};
enum class StackId : std::uint32_t { root = 0 };
enum class LabelsId : std::uint32_t { none = 0 };

// One place in one function. A name in brackets, such as "[kernel]", is not a function.
struct Frame {
  StringId function{};  // Demangled and qualified, without the parameter list.
  StringId file{};
  StringId module{};             // The binary's path; "[kernel]" for kernel code.
  std::uint32_t line = 0;        // Of the sample in a leaf, of the call elsewhere.
  std::uint32_t start_line = 0;  // Of the function's declaration.
  bool inlined = false;          // This call was inlined into the frame above it.

  friend bool operator==(const Frame&, const Frame&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Frame& frame) {
    return Hash::combine(std::move(hash), frame.function, frame.file, frame.module, frame.line);
  }
};

// Stacks form a prefix tree in which a parent's id is below its children's.
struct StackNode {
  StackId parent{};
  FrameId frame{};
};

struct SampleType {
  std::string name;  // "cpu"
  std::string unit;  // "nanoseconds", "bytes", "count"
  friend bool operator==(const SampleType&, const SampleType&) = default;
};

struct Sample {
  StackId stack{};
  LabelsId labels{};

  friend bool operator==(const Sample&, const Sample&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Sample& sample) {
    return Hash::combine(std::move(hash), sample.stack, sample.labels);
  }
};

using Label = std::pair<StringId, StringId>;  // Key and value.

// Samples with equal stack and labels are one sample, so memory follows distinct stacks. Samples keep the order in
// which they were first added.
class Profile {
 public:
  explicit Profile(std::vector<SampleType> types = {}, std::size_t default_type = 0);

  const std::vector<SampleType>& types() const { return types_; }
  std::optional<std::size_t> find_type(std::string_view name) const;
  std::size_t default_type() const { return default_type_; }
  void set_default_type(std::size_t type) { default_type_ = type; }

  void reserve(std::size_t stacks, std::size_t samples) { nodes_.reserve(stacks, samples); }
  StringId intern(std::string_view text);
  FrameId intern(const Frame& frame);
  StackId push(StackId parent, FrameId frame) { return nodes_.find_or_add(parent, frame); }
  // The same labels, with `key` set to `value`.
  LabelsId with_label(LabelsId labels, std::string_view key, std::string_view value);
  // The frame or labels of another profile, as ones of this.
  FrameId import(const Profile& other, Frame frame);
  LabelsId import(const Profile& other, LabelsId labels);
  // `values` has one entry for each sample type.
  void add(Sample sample, std::span<const double> values);
  void add(Sample sample, std::size_t type, double value);

  std::string_view text(StringId id) const { return strings_[index(id)]; }
  const Frame& frame(FrameId id) const { return frames_[index(id)]; }
  const StackNode& node(StackId id) const { return nodes_[id]; }
  std::string_view function(FrameId id) const { return text(frame(id).function); }
  std::span<const Label> labels(LabelsId id) const { return label_sets_[index(id)]; }
  // Empty when the label is not set.
  std::string_view label(LabelsId id, std::string_view key) const;
  // Outermost frame first.
  std::vector<FrameId> frames_of(StackId stack) const;

  std::size_t string_count() const { return strings_.size(); }
  std::size_t frame_count() const { return frames_.size(); }
  std::size_t stack_count() const { return nodes_.size(); }
  std::size_t labels_count() const { return label_sets_.size(); }

  const std::vector<Sample>& samples() const { return samples_; }
  double value(std::size_t sample, std::size_t type) const { return values_[sample * types_.size() + type]; }
  std::span<const double> values(std::size_t sample) const {
    return {values_.data() + sample * types_.size(), types_.size()};
  }
  double total(std::size_t type) const;
  double total() const { return total(default_type_); }

  // The same strings, frames, stacks and labels under the same ids.
  Profile without_samples(std::vector<SampleType> types) const;

  struct MergeOptions {
    double scale = 1;
    std::vector<std::pair<std::string, std::string>> labels;  // Set on every merged sample.
    std::function<bool(const Sample&)> keep;                  // Gets samples of `other`; all when unset.
  };
  // Adds the samples of `other`, matching sample types by name. A profile without types takes those of `other`.
  // Returns what each sample of `other` became, by its index there.
  std::vector<Sample> merge(const Profile& other, const MergeOptions& options);

 private:
  double* values_of(Sample sample);

  std::vector<SampleType> types_;
  std::size_t default_type_;
  std::vector<std::shared_ptr<const char[]>> string_storage_;  // Shared, so that views stay valid in a copy.
  std::vector<std::string_view> strings_{""};
  std::vector<Frame> frames_;
  PrefixTree<StackNode, FrameId> nodes_;
  std::vector<std::vector<Label>> label_sets_{{}};
  std::vector<Sample> samples_;
  std::vector<double> values_;
  absl::flat_hash_map<std::string_view, StringId> string_ids_;
  absl::flat_hash_map<Frame, FrameId> frame_ids_;
  absl::flat_hash_map<std::vector<Label>, LabelsId> labels_ids_;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> sample_indices_;
};

}  // namespace whyslow
