#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "collectors/formats/input.h"

namespace whyslow::formats::pprof {

// The integer fields of a small message, by field number.
using Numbers = std::array<std::uint64_t, 8>;

struct Location {
  Numbers fields{};
  std::vector<Numbers> lines;  // Innermost first.
};

// The samples that share their locations and labels.
struct SampleGroup {
  std::string_view location_ids;  // Varints, leaf first.
  std::uint32_t labels = 0;       // In Message::label_sets.
  std::uint64_t offset = 0;       // Of the first such sample in the file.
};

// A profile.proto message with its references unresolved, because the tables may follow the samples.
struct Message {
  std::vector<Numbers> sample_types;
  std::array<std::uint64_t, 16> fields{};  // The integer ones, by field number.
  std::vector<std::string> strings;
  std::vector<Numbers> mappings;
  std::vector<Location> locations;
  absl::flat_hash_map<std::uint64_t, Numbers> functions;
  std::vector<std::vector<Numbers>> label_sets;
  std::vector<SampleGroup> samples;
  std::vector<double> values;  // One row for each of `samples`.
  std::vector<std::unique_ptr<char[]>> storage;
};

// Reads one field at a time and adds up equal samples, so memory follows distinct stacks.
Message read_message(Input& input);

}  // namespace whyslow::formats::pprof
