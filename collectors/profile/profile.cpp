#include "collectors/profile/profile.h"

#include <algorithm>

namespace whyslow {

Profile::Profile(std::vector<SampleType> types, std::size_t default_type)
    : types_(std::move(types)), default_type_(default_type) {}

std::optional<std::size_t> Profile::find_type(std::string_view name) const {
  const auto found = std::ranges::find(types_, name, &SampleType::name);
  if (found == types_.end()) return std::nullopt;
  return found - types_.begin();
}

StringId Profile::intern(std::string_view text) {
  if (text.empty()) return StringId::empty;
  const auto store = [&](const auto& construct) {
    const auto copy = std::make_shared_for_overwrite<char[]>(text.size());
    std::ranges::copy(text, copy.get());
    string_storage_.push_back(copy);
    strings_.emplace_back(copy.get(), text.size());
    construct(strings_.back(), static_cast<StringId>(strings_.size() - 1));
  };
  return string_ids_.lazy_emplace(text, store)->second;
}

FrameId Profile::intern(const Frame& frame) {
  const auto [entry, is_new] = frame_ids_.try_emplace(frame, static_cast<FrameId>(frames_.size()));
  if (is_new) frames_.push_back(frame);
  return entry->second;
}

LabelsId Profile::with_label(LabelsId labels, std::string_view key, std::string_view value) {
  std::vector<Label> set = label_sets_[index(labels)];
  const StringId key_id = intern(key);
  std::erase_if(set, [&](const Label& label) { return label.first == key_id; });
  if (!value.empty()) set.emplace_back(key_id, intern(value));
  if (set.empty()) return LabelsId::none;
  std::ranges::sort(set);
  const auto [entry, is_new] = labels_ids_.try_emplace(set, static_cast<LabelsId>(label_sets_.size()));
  if (is_new) label_sets_.push_back(std::move(set));
  return entry->second;
}

double* Profile::values_of(Sample sample) {
  const auto key = [](Sample of) { return index(of.stack) << 32 | index(of.labels); };
  std::size_t at = samples_.size();
  // While samples come in ascending order, as from a sorted file, only the last can repeat and no index is needed.
  if (!sample_indices_.empty() || (at > 0 && key(sample) < key(samples_.back()))) {
    while (sample_indices_.size() < at) {
      const std::size_t unlisted = sample_indices_.size();
      sample_indices_.emplace(key(samples_[unlisted]), unlisted);
    }
    at = sample_indices_.try_emplace(key(sample), at).first->second;
  } else if (at > 0 && sample == samples_.back()) {
    --at;
  }
  if (at == samples_.size()) {
    samples_.push_back(sample);
    values_.resize(values_.size() + types_.size());
  }
  return values_.data() + at * types_.size();
}

void Profile::add(Sample sample, std::span<const double> values) {
  double* sums = values_of(sample);
  for (const double value : values) *sums++ += value;
}

void Profile::add(Sample sample, std::size_t type, double value) { values_of(sample)[type] += value; }

std::string_view Profile::label(LabelsId id, std::string_view key) const {
  for (const auto& [name, value] : labels(id)) {
    if (text(name) == key) return text(value);
  }
  return {};
}

std::vector<FrameId> Profile::frames_of(StackId stack) const {
  std::vector<FrameId> frames;
  for (; stack != StackId::root; stack = node(stack).parent) frames.push_back(node(stack).frame);
  std::ranges::reverse(frames);
  return frames;
}

double Profile::total(std::size_t type) const {
  double sum = 0;
  for (std::size_t sample = 0; sample < samples_.size(); ++sample) sum += value(sample, type);
  return sum;
}

Profile Profile::without_samples(std::vector<SampleType> types) const {
  Profile copy = *this;
  copy.types_ = std::move(types);
  copy.default_type_ = std::min(default_type_, copy.types_.size() - 1);
  copy.samples_.clear();
  copy.values_.clear();
  copy.sample_indices_.clear();
  return copy;
}

FrameId Profile::import(const Profile& other, Frame frame) {
  for (StringId* name : {&frame.function, &frame.file, &frame.module}) *name = intern(other.text(*name));
  return intern(frame);
}

LabelsId Profile::import(const Profile& other, LabelsId labels) {
  LabelsId here = LabelsId::none;
  for (const auto& [key, value] : other.labels(labels)) here = with_label(here, other.text(key), other.text(value));
  return here;
}

std::vector<Sample> Profile::merge(const Profile& other, const MergeOptions& options) {
  if (types_.empty()) {
    types_ = other.types_;
    default_type_ = other.default_type_;
  }
  std::vector<FrameId> frame_here;
  frame_here.reserve(other.frames_.size());
  for (const Frame& frame : other.frames_) frame_here.push_back(import(other, frame));
  std::vector<StackId> stack_here(other.nodes_.size());
  for (std::size_t id = 1; id < other.nodes_.size(); ++id) {
    const auto [parent, frame] = other.node(static_cast<StackId>(id));
    stack_here[id] = push(stack_here[index(parent)], frame_here[index(frame)]);
  }
  std::vector<LabelsId> labels_here;
  for (std::size_t theirs = 0; theirs < other.label_sets_.size(); ++theirs) {
    LabelsId id = import(other, static_cast<LabelsId>(theirs));
    for (const auto& [key, value] : options.labels) id = with_label(id, key, value);
    labels_here.push_back(id);
  }
  std::vector<std::optional<std::size_t>> type_here;
  type_here.reserve(other.types_.size());
  for (const SampleType& type : other.types_) type_here.push_back(find_type(type.name));

  std::vector<Sample> merged;
  for (std::size_t at = 0; at < other.samples_.size(); ++at) {
    const Sample& sample = other.samples_[at];
    merged.push_back({stack_here[index(sample.stack)], labels_here[index(sample.labels)]});
    if (options.keep && !options.keep(sample)) continue;
    double* sums = values_of(merged.back());
    for (std::size_t type = 0; type < type_here.size(); ++type) {
      if (type_here[type]) sums[*type_here[type]] += other.value(at, type) * options.scale;
    }
  }
  return merged;
}

}  // namespace whyslow
