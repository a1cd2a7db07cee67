#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>

#include "collectors/formats/reader.h"

// What perf's text and binary formats share.
namespace whyslow::formats {

// A processor with several kinds of core counts one event apart on each: "cpu_atom/cycles/u" and "cpu_core/cycles/u"
// are both "cycles:u". An event keeps its whole name where the user `asked` for it by that.
std::string event_on_any_core(std::string_view event, std::string_view asked);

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
