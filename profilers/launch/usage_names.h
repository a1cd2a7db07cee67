#pragma once

#include <map>
#include <string>

#include "profilers/launch/process.h"

namespace whyslow::launch {

// Under the names that result.json uses.
inline std::map<std::string, double> by_name(const Usage& used) {
  std::map<std::string, double> named{{"cpu_time", used.user_ns + used.system_ns},
                                      {"user_time", used.user_ns},
                                      {"system_time", used.system_ns},
                                      {"peak_memory", used.peak_memory_bytes},
                                      {"page_faults", used.page_faults},
                                      {"context_switches", used.context_switches}};
  if (used.instructions) named["instructions"] = *used.instructions;
  if (used.cycles) named["cycles"] = *used.cycles;
  return named;
}

}  // namespace whyslow::launch
