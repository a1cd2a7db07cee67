#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <string>

namespace whyslow::profilers {

// The kernel lowers its limit by itself where samples are slow to take.
std::uint64_t allowed_sample_rate(std::uint64_t wanted);

// The attributes of a libpfm4 event, or of CPU time when `name` is empty. Throws Failure for an unknown name.
perf_event_attr encode_event(const std::string& name, int samples_per_second);

// What to do when perf_event_open failed with `error`.
std::string perf_event_remedy(int error);

}  // namespace whyslow::profilers
