#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>

#include "collectors/formats/reader.h"

// What perf's text and binary formats share.
namespace whyslow::formats {

// The periods of the clock events are nanoseconds.
SampleType perf_sample_type(std::string_view event, bool has_periods);

// A stack starts with its thread's name, as in the flame graphs that people know from perf.
class ThreadRoots {
 public:
  explicit ThreadRoots(Reading& reading) : reading_(reading) {}
  Sample root_of(std::string_view name, std::string_view thread_id);

 private:
  Reading& reading_;
  absl::flat_hash_map<std::string, Sample> roots_;
  std::string key_;
};

}  // namespace whyslow::formats
