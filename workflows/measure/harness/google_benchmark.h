#pragma once

#include "workflows/measure/harness/harness.h"

namespace whyslow::harness {

// Whether the command runs a program that is linked with Google Benchmark, also behind a prefix such as taskset.
bool is_google_benchmark(const launch::Command& command);
std::unique_ptr<Harness> make_google_benchmark();

}  // namespace whyslow::harness
