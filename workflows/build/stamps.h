#pragma once

#include <absl/container/flat_hash_map.h>

#include <chrono>
#include <cstdint>
#include <string>

#include "support/files.h"

// Noticing that files changed, without reading them.
namespace whyslow::revisions {

// A number that changes whenever the file does.
enum class Stamp : std::uint64_t {
  absent,
  folder,     // In a copy, a folder's stamp says only that it is one.
  unsettled,  // No file has it.
};
using Stamps = absl::flat_hash_map<std::string, Stamp>;

// Follows links.
Stamp stamp_of(const std::string& path);
Stamp stamp_in(const Stamps& stamps, const std::string& path);
// As after chmod.
bool differ_only_in_change_time(Stamp left, Stamp right);
std::string digits_of(Stamp stamp);

// Everything below `root` but its .git, by relative path.
Stamps stamps_below(const fs::path& root);

// The room that it takes on disk.
double bytes_below(const fs::path& root);

// Whether the file was written or replaced after `moment`.
bool changed_since(const std::string& path, std::chrono::system_clock::time_point moment);

}  // namespace whyslow::revisions
