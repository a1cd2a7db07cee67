#pragma once

#include <string>
#include <vector>

#include "support/files.h"

// Advice from the machine's settings. `root` is "/" except in tests.
namespace whyslow::doctor {

// Why perf_event, or its kernel samples, would be refused, and the smallest change that allows them.
std::string perf_event_advice(const fs::path& root);
std::string ptrace_advice(const fs::path& root);
// What may disturb measurements, the likeliest first, each with what to do.
std::vector<std::string> noise_advice(const fs::path& root, unsigned cpus);

}  // namespace whyslow::doctor
