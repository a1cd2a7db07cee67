#include "collectors/formats/pprof_message.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <protozero/pbf_reader.hpp>

#include "collectors/formats/limits.h"
#include "collectors/formats/pprof_fields.h"
#include "collectors/formats/reader.h"
#include "collectors/formats/stack_memo.h"

namespace whyslow::formats::pprof {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

std::string_view bytes_of(pbf_reader& message) {
  if (message.wire_type() != pbf_wire_type::length_delimited) throw protozero::unknown_pbf_wire_type_exception();
  const protozero::data_view view = message.get_view();
  return {view.data(), view.size()};
}

pbf_reader fields_of(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

void read_number(pbf_reader& message, Numbers& numbers) {
  if (message.wire_type() != pbf_wire_type::varint || message.tag() >= numbers.size()) return message.skip();
  const std::size_t field = message.tag();
  numbers[field] = message.get_uint64();
}

Numbers numbers_of(std::string_view bytes) {
  Numbers numbers{};
  for (pbf_reader message = fields_of(bytes); message.next();) read_number(message, numbers);
  return numbers;
}

// A repeated integer may be packed, or one field for each value.
void append_varints(pbf_reader& message, std::string& varints) {
  if (message.wire_type() != pbf_wire_type::varint) {
    varints += bytes_of(message);
  } else {
    protozero::write_varint(std::back_inserter(varints), message.get_uint64());
  }
}

class MessageReader {
 public:
  explicit MessageReader(Input& input) : input_(input) {}

  Message read() {
    try {
      while (!input_.at_end()) read_field();
    } catch (const protozero::exception& error) {
      input_.fail_at(offset_, fmt::format("this pprof record is damaged ({})", error.what()));
    }
    if (message_.strings.empty() || message_.sample_types.empty()) input_.fail_cut_short("the pprof tables");
    if (message_.values.size() != message_.samples.size() * message_.sample_types.size()) {
      input_.fail_at(message_.samples.front().offset, "the samples do not have one value for each sample type");
    }
    return std::move(message_);
  }

 private:
  std::uint64_t take_varint() {
    const std::string_view bytes = input_.peek(protozero::max_varint_length);
    std::size_t size = 0;
    while (size < bytes.size() && (bytes[size] & 0x80) != 0) ++size;
    const char* at = input_.take(size + 1, "a pprof record").data();
    return protozero::decode_varint(&at, at + size + 1);
  }

  void read_field() {
    offset_ = input_.offset();
    const std::uint64_t key = take_varint();
    const std::uint64_t field = key >> 3;
    if (field == 0) throw protozero::invalid_tag_exception();
    switch (static_cast<pbf_wire_type>(key & 7)) {
      case pbf_wire_type::varint:
        if (const std::uint64_t value = take_varint(); field < message_.fields.size()) message_.fields[field] = value;
        return;
      case pbf_wire_type::fixed64:
        return input_.skip(8, "a pprof record");
      case pbf_wire_type::fixed32:
        return input_.skip(4, "a pprof record");
      case pbf_wire_type::length_delimited:
        break;
      default:
        throw protozero::unknown_pbf_wire_type_exception();
    }
    const std::uint64_t size = take_varint();
    if (size > limit::kRecordBytes) {
      input_.fail_at(offset_, fmt::format("a record is longer than the limit of {} MiB", limit::kRecordBytes >> 20));
    }
    read_record(field, input_.take(size, "a pprof record"));
  }

  void read_record(std::uint64_t field, std::string_view bytes) {
    if (field == profile::sample) return read_sample(bytes);
    if (field == profile::location) return read_location(bytes);
    if (field == profile::string_table) message_.strings.emplace_back(bytes);
    if (field == profile::mapping) message_.mappings.push_back(numbers_of(bytes));
    if (field == profile::sample_type) message_.sample_types.push_back(numbers_of(bytes));
    if (field == profile::function) {
      const Numbers numbers = numbers_of(bytes);
      if (!message_.functions.emplace(numbers[function::id], numbers).second) {
        input_.fail_at(
            offset_,
            fmt::format("function {} is defined twice: the file is damaged, or is two joined. Name each on its own.",
                        numbers[function::id]));
      }
    }
    if (message_.mappings.size() > limit::kMappings) {
      input_.fail(fmt::format("there are more mappings than the limit of {}", limit::kMappings));
    }
    if (message_.sample_types.size() > limit::kSampleTypes) {
      input_.fail(fmt::format("there are more sample types than the limit of {}", limit::kSampleTypes));
    }
  }

  void read_location(std::string_view bytes) {
    Location& read = message_.locations.emplace_back();
    for (pbf_reader message = fields_of(bytes); message.next();) {
      if (message.tag() == location::line) {
        read.lines.push_back(numbers_of(bytes_of(message)));
      } else {
        read_number(message, read.fields);
      }
    }
  }

  void read_sample(std::string_view bytes) {
    location_ids_.clear();
    value_varints_.clear();
    labels_.clear();
    std::string_view exact;
    for (pbf_reader message = fields_of(bytes); message.next();) {
      if (message.tag() == sample::location_id) {
        append_varints(message, location_ids_);
      } else if (message.tag() == sample::value) {
        append_varints(message, value_varints_);
      } else if (message.tag() == sample::label && labels_.size() < limit::kLabels) {
        labels_.push_back(numbers_of(bytes_of(message)));
      } else if (message.tag() == sample::label) {
        input_.fail_at(offset_, fmt::format("a sample has more labels than the limit of {}", limit::kLabels));
      } else if (message.tag() == sample::exact_value) {
        exact = bytes_of(message);
      } else {
        message.skip();
      }
    }
    decode_values(exact);
    if (message_.values.size() != message_.samples.size() * values_.size()) {
      input_.fail_at(offset_, "this sample does not have as many values as those before it");
    }
    const std::size_t group = group_of_sample();
    message_.values.resize(message_.samples.size() * values_.size());
    double* sums = message_.values.data() + group * values_.size();
    for (const double value : values_) *sums++ += value;
  }

  void decode_values(std::string_view exact) {
    values_.clear();
    const char* const end = value_varints_.data() + value_varints_.size();
    for (const char* at = value_varints_.data(); at != end;) {
      values_.push_back(static_cast<double>(static_cast<std::int64_t>(protozero::decode_varint(&at, end))));
    }
    if (exact.size() != values_.size() * sizeof(double)) return;
    for (std::size_t type = 0; type < values_.size(); ++type) {
      double value = 0;
      std::memcpy(&value, exact.data() + type * sizeof value, sizeof value);
      // Another tool may have changed the integer and kept the field that it did not know.
      if (std::abs(value - values_[type]) <= 1) values_[type] = value;
    }
  }

  std::size_t group_of_sample() {
    const auto [labels, are_new] = label_set_numbers_.try_emplace(labels_, message_.label_sets.size());
    if (are_new) message_.label_sets.push_back(labels_);
    const std::size_t hash = absl::HashOf(hashable(location_ids_), labels->second);
    const auto [known, is_new] = groups_.try_emplace(hash, message_.samples.size());
    if (!is_new) {
      const SampleGroup& group = message_.samples[known->second];
      if (group.location_ids == location_ids_ && group.labels == labels->second) return known->second;
    }
    message_.samples.push_back({stored(location_ids_), labels->second, offset_});
    return message_.samples.size() - 1;
  }

  std::string_view stored(std::string_view bytes) {
    if (bytes.size() > room_.size()) {
      const std::size_t size = std::max<std::size_t>(bytes.size(), 256 << 10);
      room_ = {message_.storage.emplace_back(new char[size]).get(), size};
    }
    const std::string_view copy(room_.data(), bytes.copy(room_.data(), bytes.size()));
    room_ = room_.subspan(bytes.size());
    return copy;
  }

  Input& input_;
  Message message_;
  std::uint64_t offset_ = 0;  // Of the record being read.
  std::span<char> room_;
  absl::flat_hash_map<std::vector<Numbers>, std::uint32_t> label_set_numbers_;
  // By hash, so that growing reads no stack again. A collision only makes another group, which the Profile adds up.
  absl::flat_hash_map<std::size_t, std::size_t> groups_;
  std::string location_ids_;
  std::string value_varints_;
  std::vector<Numbers> labels_;
  std::vector<double> values_;
};

}  // namespace

Message read_message(Input& input) { return MessageReader(input).read(); }

}  // namespace whyslow::formats::pprof

namespace whyslow::formats {

// Protobuf has no signature. A pprof file starts with fields that profile.proto knows, each of the right wire type,
// and soon has a byte that text does not.
bool is_pprof(std::string_view head) {
  constexpr std::uint32_t kLastField = 15;
  constexpr std::uint32_t kComment = 13;
  constexpr std::uint32_t kPeriodType = 11;
  if (std::ranges::none_of(head.substr(0, 256), [](unsigned char c) { return c < '\t'; })) return false;
  int fields = 0;
  try {
    for (protozero::pbf_reader message(head.data(), head.size()); fields < 4 && message.next(); message.skip()) {
      const bool is_record = message.tag() <= pprof::profile::string_table || message.tag() == kPeriodType;
      const auto expected = is_record ? protozero::pbf_wire_type::length_delimited : protozero::pbf_wire_type::varint;
      if (message.tag() > kLastField || (message.wire_type() != expected && message.tag() != kComment)) return false;
      ++fields;
    }
  } catch (const protozero::end_of_buffer_exception&) {
    return fields > 1;
  } catch (const protozero::exception&) {
    return false;
  }
  return fields > 0;
}

}  // namespace whyslow::formats
