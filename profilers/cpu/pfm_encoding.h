#pragma once

// libpfm4 has its own copy of the kernel's header, so it cannot share a translation unit with the rest.
struct perf_event_attr;

namespace whyslow::profilers {

// Returns null, or what is wrong with the name.
const char* encode_with_pfm(const char* name, perf_event_attr* attributes);

}  // namespace whyslow::profilers
