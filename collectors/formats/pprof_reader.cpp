#include <fmt/core.h>

#include <algorithm>
#include <protozero/varint.hpp>

#include "collectors/formats/binaries.h"
#include "collectors/formats/pprof_fields.h"
#include "collectors/formats/pprof_message.h"
#include "collectors/formats/pprof_pruning.h"
#include "collectors/formats/reader.h"
#include "collectors/symbols/names.h"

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
    prune_locations();
    std::vector<LabelsId> labels;
    labels.reserve(message_.label_sets.size());
    for (const auto& set : message_.label_sets) labels.push_back(labels_of(set));
    std::size_t location_bytes = 0;  // At least one for each location of a stack.
    for (const pprof::SampleGroup& sample : message_.samples) location_bytes += sample.location_ids.size();
    profile_.reserve(location_bytes + 1, message_.samples.size());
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
    profile_.set_default_type(
        profile_.find_type(string_at(message_.fields[pprof::profile::default_sample_type])).value_or(types.size() - 1));
  }

  // As in pprof, a name that only repeats the system's is still to be demangled.
  StringId name_of(const pprof::Numbers& function) {
    const StringId name = interned(function[pprof::function::name]);
    const std::string& symbol = string_at(function[pprof::function::system_name]);
    if (name != StringId::empty && (!symbols::is_mangled(symbol) || profile_.text(name) != symbol)) return name;
    StringId& demangled = demangled_[function[pprof::function::system_name]];
    if (demangled == StringId::empty) {
      demangled = profile_.intern(symbol.empty()                ? "[unknown]"
                                  : symbols::is_mangled(symbol) ? symbols::function_name(symbol)
                                                                : symbol);
    }
    return demangled;
  }

  Frame frame_of(const pprof::Numbers& line) {
    const auto found = message_.functions.find(line[pprof::line::function_id]);
    if (found == message_.functions.end()) {
      fail_missing("function", line[pprof::line::function_id], reading_.input.offset());
    }
    const pprof::Numbers& function = found->second;
    return {.function = name_of(function),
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
      if (const std::uint64_t id = location.fields[pprof::location::id];
          !location_numbers_.emplace(id, frames_at_.size()).second) {
        reading_.input.fail(fmt::format("location {} is defined twice: the file is damaged", id));
      }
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

  void prune_locations() {
    const std::string& drop = string_at(message_.fields[pprof::profile::drop_frames]);
    if (drop.empty()) return;
    first_dropped_ = pprof::first_dropped_frames(reading_, frames_at_, drop,
                                                 string_at(message_.fields[pprof::profile::keep_frames]));
  }

  LabelsId labels_of(const std::vector<pprof::Numbers>& set) {
    LabelsId labels = LabelsId::none;
    for (const pprof::Numbers& label : set) {
      std::string value = string_at(label[pprof::label::text]);
      const auto number = static_cast<std::int64_t>(label[pprof::label::number]);
      const std::string& unit = string_at(label[pprof::label::unit]);
      if (value.empty() && (number != 0 || !unit.empty()))
        value = fmt::format("{}{}{}", number, unit.empty() ? "" : " ", unit);
      labels = profile_.with_label(labels, string_at(label[pprof::label::key]), value);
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
      const std::span<const FrameId> frames = enter(step, number_of(step.location = *id, sample.offset));
      reading_.check_depth(step.depth += frames.size());
      for (const FrameId frame : frames) step.stack = profile_.push(step.stack, frame);
      path_.push_back(step);
    }
    return step.stack;
  }

  std::size_t number_of(std::uint64_t location, std::uint64_t offset) const {
    if (ids_count_up_ && location - 1 < frames_at_.size()) return location - 1;
    const auto found = location_numbers_.find(location);
    if (found == location_numbers_.end()) fail_missing("location", location, offset);
    return found->second;
  }

  struct Step {
    std::uint64_t location = 0;
    std::size_t depth = 0;
    StackId stack{};
    bool is_in_program = false;  // Past a location that has no frame to drop.
    bool is_pruned = false;
  };

  // The frames that the location adds. As in pprof, a stack's outermost frames stay even if they are ones to drop.
  std::span<const FrameId> enter(Step& step, std::size_t location) const {
    const std::span<const FrameId> frames = frames_at_[location];
    if (first_dropped_.empty()) return frames;
    if (step.is_pruned) return {};
    const std::size_t kept = first_dropped_[location];
    step.is_in_program |= kept == frames.size();
    step.is_pruned = step.is_in_program && kept < frames.size();
    return kept > 0 || step.is_pruned ? frames.first(kept) : frames;
  }

  Reading& reading_;
  Profile& profile_;
  pprof::Message message_;
  std::vector<StringId> string_ids_;
  std::vector<std::vector<FrameId>> frames_at_;  // For each location, outermost first.
  absl::flat_hash_map<std::uint64_t, std::size_t> location_numbers_;
  std::vector<std::size_t> first_dropped_;  // For each location; empty when the file drops nothing.
  absl::flat_hash_map<std::uint64_t, StringId> demangled_;
  bool ids_count_up_ = true;
  std::vector<Step> path_{Step{}};
  std::vector<std::uint64_t> location_ids_;
};

}  // namespace

void read_pprof(Reading& reading) { PprofReader(reading).read(); }

}  // namespace whyslow::formats
