#include <fmt/core.h>

#include <algorithm>
#include <protozero/varint.hpp>

#include "collectors/formats/binaries.h"
#include "collectors/formats/limits.h"
#include "collectors/formats/pprof_fields.h"
#include "collectors/formats/pprof_message.h"
#include "collectors/formats/reader.h"

namespace whyslow::formats {
namespace {

// Resolves a message's references into a Profile.
class PprofReader {
 public:
  explicit PprofReader(Reading& reading)
      : reading_(reading), profile_(reading.profile), message_(pprof::read_message(reading.input)) {}

  void read() {
    read_types();
    read_locations();
    std::vector<LabelsId> labels;
    labels.reserve(message_.label_sets.size());
    for (const auto& set : message_.label_sets) labels.push_back(labels_of(set));
    const std::size_t width = profile_.types().size();
    for (std::size_t at = 0; at < message_.samples.size(); ++at) {
      const pprof::SampleGroup& sample = message_.samples[at];
      reading_.add({stack_of(sample), labels[sample.labels]}, std::span(message_.values).subspan(at * width, width));
    }
  }

 private:
  [[noreturn]] void fail_missing(std::string_view what, std::uint64_t id, std::uint64_t offset) const {
    reading_.input.fail_at(offset,
                           fmt::format("{} {} is used and never defined: the file is damaged or cut short", what, id));
  }

  const std::string& string_at(std::uint64_t number) const {
    if (number >= message_.strings.size()) fail_missing("string", number, reading_.input.offset());
    return message_.strings[number];
  }

  StringId interned(std::uint64_t number) {
    const std::string& text = string_at(number);
    string_ids_.resize(message_.strings.size());
    if (string_ids_[number] == StringId::empty) string_ids_[number] = profile_.intern(text);
    return string_ids_[number];
  }

  void read_types() {
    std::vector<SampleType> types;
    types.reserve(message_.sample_types.size());
    for (const pprof::Numbers& type : message_.sample_types) {
      types.push_back({string_at(type[pprof::value_type::type]), string_at(type[pprof::value_type::unit])});
    }
    profile_ = Profile(types);
    profile_.set_default_type(profile_.find_type(string_at(message_.default_sample_type)).value_or(types.size() - 1));
  }

  Frame frame_of(const pprof::Numbers& line) {
    const auto found = message_.functions.find(line[pprof::line::function_id]);
    if (found == message_.functions.end()) {
      fail_missing("function", line[pprof::line::function_id], reading_.input.offset());
    }
    const pprof::Numbers& function = found->second;
    const StringId name = interned(function[pprof::function::name]);
    return {.function = name != StringId::empty ? name : interned(function[pprof::function::system_name]),
            .file = interned(function[pprof::function::filename]),
            .line = static_cast<std::uint32_t>(line[pprof::line::number]),
            .start_line = static_cast<std::uint32_t>(function[pprof::function::start_line])};
  }

  void read_locations() {
    absl::flat_hash_map<std::uint64_t, StringId> modules;
    for (const pprof::Numbers& mapping : message_.mappings) {
      modules[mapping[pprof::mapping::id]] = interned(mapping[pprof::mapping::filename]);
    }
    std::vector<const pprof::Location*> bare;
    for (const pprof::Location& location : message_.locations) {
      location_numbers_[location.fields[pprof::location::id]] = frames_at_.size();
      ids_count_up_ &= location.fields[pprof::location::id] == frames_at_.size() + 1;
      std::vector<FrameId>& frames = frames_at_.emplace_back();
      for (auto line = location.lines.rbegin(); line != location.lines.rend(); ++line) {
        Frame frame = frame_of(*line);
        frame.module = modules[location.fields[pprof::location::mapping_id]];
        frame.inlined = !frames.empty();
        frames.push_back(profile_.intern(frame));
      }
      if (frames.empty()) bare.push_back(&location);
    }
    if (!bare.empty()) name_bare_locations(bare);
  }

  void name_bare_locations(const std::vector<const pprof::Location*>& bare) {
    if (message_.mappings.size() > limit::kMappings) {
      reading_.input.fail(fmt::format("there are more mappings than the limit of {}", limit::kMappings));
    }
    // Profiles of several processes may use one address twice, so each mapping moves to a range of its own.
    constexpr int kRangeBits = 40;
    std::vector<MappedCode> mappings;
    absl::flat_hash_map<std::uint64_t, std::uint64_t> shifts;
    for (const pprof::Numbers& mapping : message_.mappings) {
      const std::uint64_t start = mapping[pprof::mapping::memory_start];
      const std::uint64_t size = mapping[pprof::mapping::memory_limit] - start;
      const std::string& path = string_at(mapping[pprof::mapping::filename]);
      if (path.empty() || size == 0 || size >> kRangeBits != 0) continue;
      const std::uint64_t moved = 1ULL << 63 | mappings.size() << kRangeBits;
      shifts[mapping[pprof::mapping::id]] = moved - start;
      mappings.push_back({moved, moved + size, mapping[pprof::mapping::file_offset], path,
                          string_at(mapping[pprof::mapping::build_id])});
    }
    std::vector<std::uint64_t> addresses;
    addresses.reserve(bare.size());
    for (const pprof::Location* location : bare) {
      addresses.push_back(location->fields[pprof::location::address] +
                          shifts[location->fields[pprof::location::mapping_id]]);
    }
    auto frames = name_addresses(reading_, mappings, addresses);
    for (std::size_t at = 0; at < bare.size(); ++at)
      frames_at_[bare[at] - message_.locations.data()] = std::move(frames[at]);
  }

  LabelsId labels_of(const std::vector<pprof::Numbers>& set) {
    LabelsId labels = LabelsId::none;
    for (const pprof::Numbers& label : set) {
      const std::string& key = string_at(label[pprof::label::key]);
      if (label[pprof::label::text] != 0) {
        labels = profile_.with_label(labels, key, string_at(label[pprof::label::text]));
      } else {
        labels =
            profile_.with_label(labels, key, std::to_string(static_cast<std::int64_t>(label[pprof::label::number])));
      }
    }
    return labels;
  }

  StackId stack_of(const pprof::SampleGroup& sample) {
    location_ids_.clear();
    const char* const end = sample.location_ids.data() + sample.location_ids.size();
    try {
      for (const char* at = sample.location_ids.data(); at != end;) {
        location_ids_.push_back(protozero::decode_varint(&at, end));
      }
    } catch (const protozero::exception&) {
      reading_.input.fail_at(sample.offset, "this sample's list of locations is damaged");
    }
    // Neighbouring samples often share their outer frames.
    std::size_t shared = 0;
    auto id = location_ids_.rbegin();
    for (; id != location_ids_.rend() && shared + 1 < path_.size() && path_[shared + 1].location == *id; ++id) ++shared;
    path_.resize(shared + 1);
    Step step = path_.back();
    for (; id != location_ids_.rend(); ++id) {
      const std::vector<FrameId>& frames = frames_of(step.location = *id, sample.offset);
      reading_.check_depth(step.depth += frames.size());
      for (const FrameId frame : frames) step.stack = profile_.push(step.stack, frame);
      path_.push_back(step);
    }
    return step.stack;
  }

  const std::vector<FrameId>& frames_of(std::uint64_t location, std::uint64_t offset) const {
    if (ids_count_up_ && location - 1 < frames_at_.size()) return frames_at_[location - 1];
    const auto found = location_numbers_.find(location);
    if (found == location_numbers_.end()) fail_missing("location", location, offset);
    return frames_at_[found->second];
  }

  struct Step {
    std::uint64_t location = 0;
    std::size_t depth = 0;
    StackId stack{};
  };

  Reading& reading_;
  Profile& profile_;
  pprof::Message message_;
  std::vector<StringId> string_ids_;
  std::vector<std::vector<FrameId>> frames_at_;  // For each location, outermost first.
  absl::flat_hash_map<std::uint64_t, std::size_t> location_numbers_;
  bool ids_count_up_ = true;
  std::vector<Step> path_{Step{}};
  std::vector<std::uint64_t> location_ids_;
};

}  // namespace

void read_pprof(Reading& reading) { PprofReader(reading).read(); }

}  // namespace whyslow::formats
