#pragma once

#include <absl/strings/string_view.h>

#include <string>
#include <string_view>
#include <vector>

#include "collectors/formats/jfr_chunk.h"
#include "collectors/formats/reader.h"

namespace whyslow::formats::jfr {

// "java.util.Map$Entry". A generated class loses its number and address, which differ from run to run.
std::string class_name(std::string_view raw);
// "java.util.HashMap.get". Overloads share a name, and a native function has its library for a class.
std::string method_name(const Record& method);
std::string thread_name(const Record& thread);

// Turns the stack traces of one chunk into stacks of the reading's profile, each once.
class Stacks {
 public:
  explicit Stacks(Reading& reading) : reading_(reading) {}
  // The root for an event without one.
  StackId of(const Record& event);

 private:
  FrameId frame_of(const Record& frame);

  Reading& reading_;
  absl::flat_hash_map<std::uint64_t, StackId> stacks_;
  absl::flat_hash_map<absl::string_view, FrameId> frames_;  // By their bytes in the chunk.
  absl::flat_hash_map<std::uint64_t, StringId> methods_;
  std::vector<FrameId> innermost_first_;
};

}  // namespace whyslow::formats::jfr
