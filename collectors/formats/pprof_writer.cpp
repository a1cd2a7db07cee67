#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <protozero/pbf_writer.hpp>

#include "collectors/formats/binaries.h"
#include "collectors/formats/formats.h"
#include "collectors/formats/numbers.h"
#include "collectors/formats/pprof_fields.h"

namespace whyslow::formats {
namespace {

using protozero::pbf_writer;

class GzipWriter {
 public:
  GzipWriter() {
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  GzipWriter(const GzipWriter&) = delete;
  ~GzipWriter() { deflateEnd(&stream_); }

  // Compresses `plain` and empties it.
  void drain(std::string& plain, int flush = Z_NO_FLUSH) {
    char block[32 << 10];
    stream_.next_in = reinterpret_cast<Bytef*>(plain.data());
    stream_.avail_in = plain.size();
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(block);
      stream_.avail_out = sizeof block;
      deflate(&stream_, flush);
      packed_.append(block, sizeof block - stream_.avail_out);
    } while (stream_.avail_out == 0);
    plain.clear();
  }

  std::string finish(std::string& plain) {
    drain(plain, Z_FINISH);
    return std::move(packed_);
  }

 private:
  z_stream stream_{};
  std::string packed_;
};

// Writes each table entry when a sample first needs it. Protobuf allows the fields of a message in any order.
class PprofWriter {
 public:
  explicit PprofWriter(const Profile& profile)
      : profile_(profile), string_numbers_(profile.string_count()), plain_locations_(profile.frame_count()) {}

  std::string write() {
    write_types();
    mapping_id(main_module());
    std::vector<CarryRounder> rounders(scales_.size());
    std::vector<double> exact(scales_.size());
    std::vector<std::int64_t> rounded(scales_.size());
    for (std::size_t at = 0; at < profile_.samples().size(); ++at) {
      for (std::size_t type = 0; type < scales_.size(); ++type) {
        exact[type] = profile_.value(at, type) * scales_[type];
        if (scales_[type] != 1) exact[type] = std::round(exact[type] * 1e3) / 1e3;
        rounded[type] = rounders[type](exact[type]);
      }
      write_sample(profile_.samples()[at], exact, rounded);
      if (bytes_.size() > 1 << 20) gzip_.drain(bytes_);
    }
    for (const std::string_view text : strings_)
      out_.add_string(pprof::profile::string_table, text.data(), text.size());
    return gzip_.finish(bytes_);
  }

 private:
  std::int64_t new_string(std::string_view text) {
    if (text.empty()) return 0;
    strings_.push_back(text);
    return std::ssize(strings_) - 1;
  }

  std::int64_t string_number(StringId id) {
    std::uint32_t& number = string_numbers_[index(id)];
    if (number == 0) number = new_string(profile_.text(id));
    return number;
  }

  bool has_fractions(std::size_t type) const {
    for (std::size_t at = 0; at < profile_.samples().size(); ++at) {
      if (profile_.value(at, type) != std::trunc(profile_.value(at, type))) return true;
    }
    return false;
  }

  void write_types() {
    for (std::size_t type = 0; type < profile_.types().size(); ++type) {
      const SampleType& described = profile_.types()[type];
      const double in_nanoseconds = nanoseconds_in(described.unit).value_or(1);
      scales_.push_back(in_nanoseconds != 1 && has_fractions(type) ? in_nanoseconds : 1);
      const std::int64_t name = new_string(described.name);
      const std::int64_t unit = scales_.back() == 1 ? new_string(described.unit) : new_string("nanoseconds");
      if (type == profile_.default_type()) out_.add_int64(pprof::profile::default_sample_type, name);
      pbf_writer message(out_, pprof::profile::sample_type);
      message.add_int64(pprof::value_type::type, name);
      message.add_int64(pprof::value_type::unit, unit);
    }
  }

  // The first mapping is the program's, by the format's convention.
  StringId main_module() const {
    for (std::size_t id = 0; id < profile_.frame_count(); ++id) {
      const StringId module = profile_.frame(static_cast<FrameId>(id)).module;
      if (module != StringId::empty && !is_library_name(profile_.text(module))) return module;
    }
    return StringId::empty;
  }

  void write_sample(const Sample& sample, const std::vector<double>& exact, const std::vector<std::int64_t>& rounded) {
    locations_.clear();
    for (StackId stack = sample.stack; stack != StackId::root;) locations_.push_back(take_location(stack));
    pbf_writer message(out_, pprof::profile::sample);
    message.add_packed_uint64(pprof::sample::location_id, locations_.begin(), locations_.end());
    message.add_packed_int64(pprof::sample::value, rounded.begin(), rounded.end());
    for (const auto& [key, value] : profile_.labels(sample.labels)) {
      pbf_writer label(message, pprof::sample::label);
      label.add_int64(pprof::label::key, string_number(key));
      label.add_int64(pprof::label::text, string_number(value));
    }
    if (!std::equal(exact.begin(), exact.end(), rounded.begin())) {
      message.add_packed_double(pprof::sample::exact_value, exact.begin(), exact.end());
    }
  }

  // A location is one real frame with the calls inlined into it. Moves `stack` on to the caller of that frame.
  std::uint32_t take_location(StackId& stack) {
    const StackId innermost = stack;
    chain_.clear();
    do {
      chain_.push_back(profile_.node(stack).frame);
      stack = profile_.node(stack).parent;
    } while (profile_.frame(chain_.back()).inlined && stack != StackId::root);
    const bool is_inlined = profile_.frame(chain_.front()).inlined;
    if (is_inlined) inlined_locations_.resize(profile_.stack_count());
    std::uint32_t& known = is_inlined ? inlined_locations_[index(innermost)] : plain_locations_[index(chain_.front())];
    if (known != 0) return known;
    const auto [entry, is_new] = location_ids_.try_emplace(chain_, location_ids_.size() + 1);
    if (is_new) write_location(entry->second);
    return known = entry->second;
  }

  void write_location(std::uint64_t id) {
    const std::uint64_t mapping = mapping_id(profile_.frame(chain_.back()).module);
    std::vector<std::uint64_t> functions;
    functions.reserve(chain_.size());
    for (const FrameId frame : chain_) functions.push_back(function_id(profile_.frame(frame)));
    pbf_writer message(out_, pprof::profile::location);
    message.add_uint64(pprof::location::id, id);
    if (mapping != 0) message.add_uint64(pprof::location::mapping_id, mapping);
    for (std::size_t at = 0; at < chain_.size(); ++at) {
      pbf_writer line(message, pprof::location::line);
      line.add_uint64(pprof::line::function_id, functions[at]);
      line.add_int64(pprof::line::number, profile_.frame(chain_[at]).line);
    }
  }

  std::uint64_t mapping_id(StringId module) {
    if (module == StringId::empty) return 0;
    const auto [entry, is_new] = mapping_ids_.try_emplace(module, mapping_ids_.size() + 1);
    if (!is_new) return entry->second;
    pbf_writer message(out_, pprof::profile::mapping);
    message.add_uint64(pprof::mapping::id, entry->second);
    message.add_int64(pprof::mapping::filename, string_number(module));
    // So that pprof does not look for the binary.
    for (const auto known : {pprof::mapping::has_functions, pprof::mapping::has_filenames,
                             pprof::mapping::has_line_numbers, pprof::mapping::has_inline_frames}) {
      message.add_bool(known, true);
    }
    return entry->second;
  }

  // With a system name equal to the name, pprof would cut "(anonymous namespace)" and template arguments out.
  std::uint64_t function_id(const Frame& frame) {
    const auto [entry, is_new] =
        function_ids_.try_emplace(std::tuple(frame.function, frame.file, frame.start_line), function_ids_.size() + 1);
    if (!is_new) return entry->second;
    pbf_writer message(out_, pprof::profile::function);
    message.add_uint64(pprof::function::id, entry->second);
    message.add_int64(pprof::function::name, string_number(frame.function));
    message.add_int64(pprof::function::filename, string_number(frame.file));
    message.add_int64(pprof::function::start_line, frame.start_line);
    return entry->second;
  }

  const Profile& profile_;
  std::string bytes_;
  pbf_writer out_{bytes_};
  GzipWriter gzip_;
  std::vector<double> scales_;  // By sample type.
  std::vector<std::string_view> strings_{""};
  std::vector<std::uint32_t> string_numbers_;     // By StringId.
  std::vector<std::uint32_t> plain_locations_;    // By FrameId, for a frame that is not inlined.
  std::vector<std::uint32_t> inlined_locations_;  // By StackId, for one that is.
  absl::flat_hash_map<std::vector<FrameId>, std::uint32_t> location_ids_;
  absl::flat_hash_map<StringId, std::uint64_t> mapping_ids_;
  absl::flat_hash_map<std::tuple<StringId, StringId, std::uint32_t>, std::uint64_t> function_ids_;
  std::vector<FrameId> chain_;  // Innermost first.
  std::vector<std::uint64_t> locations_;
};

}  // namespace

std::string to_pprof(const Profile& profile) { return PprofWriter(profile).write(); }

}  // namespace whyslow::formats
