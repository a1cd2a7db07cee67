#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <vector>

#include "collectors/formats/binaries.h"

namespace whyslow::formats {

// Stacks of addresses, kept until the memory map at the end of the file says what they mean.
class AddressStacks {
 public:
  explicit AddressStacks(Reading& reading) : reading_(reading), unnamed_(reading.profile.types()) {}

  void add(const std::vector<std::uint64_t>& leaf_first, const std::vector<double>& values);
  // For a stack that the file itself names, with frames of the reading's profile.
  void add_named(const std::vector<FrameId>& leaf_first, const std::vector<double>& values);
  // Fills the reading's profile. Frames of the profiler itself are taken off the leaf end.
  void name(const std::vector<MappedCode>& mappings, bool (*is_profiler_frame)(const Profile&, const Frame&) = nullptr);

 private:
  Reading& reading_;
  Profile unnamed_;  // A FrameId here is an index into addresses_.
  std::vector<std::uint64_t> addresses_;
  absl::flat_hash_map<std::uint64_t, FrameId> frames_;
};

// The rest of the input: lines of /proc/PID/maps, or "START-END: PATH (@OFFSET) BUILD_ID". Keeps those with code.
std::vector<MappedCode> read_memory_map(Reading& reading);

// Hexadecimal, with or without "0x".
std::optional<std::uint64_t> parse_address(std::string_view word);

}  // namespace whyslow::formats
