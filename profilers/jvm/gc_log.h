#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/files.h"

// The JVM's log of its collections, which costs one line for each and so may accompany a scored run.
namespace whyslow::jvm {

struct GcTotals {
  std::string jvm_version;
  double collections = 0;
  double pause_ns = 0;
  // To about a megabyte for each collection. Unknown for a collector that runs beside the program.
  std::optional<double> allocated_bytes;
};

// Makes each JVM write its log into the folder.
std::string gc_log_option(const fs::path& folder);
GcTotals parse_gc_log(std::string_view text);

}  // namespace whyslow::jvm
