#pragma once

#include <span>

#include "model/result.h"
#include "support/files.h"

namespace whyslow {

using Facts = std::map<std::string, std::string>;

struct SavedCase {
  Case entry;              // Its scores are in `head`.
  std::string short_name;  // For matching where the whole names differ.
  std::string scope;
  double resolution = 0;
  Facts settings;
};

struct SavedSide {
  std::string format;
  SideDescription description;
  std::string time;
  Facts machine;
  std::vector<std::string> warnings;
  std::vector<SavedCase> cases;
};

SavedSide read_saved_file(const fs::path& path);
// The same, but empty for a file that holds no results in a known format.
std::optional<SavedSide> try_read_saved_file(const fs::path& path);

// Pools files and folders.
SavedSide read_saved_side(std::span<const fs::path> paths);

// Whether the machines or the runtimes are known to differ, as a phrase such as "cores (2 and 8)"; empty if not.
std::string machine_differences(const SavedSide& one, const SavedSide& other);
// The names of the settings that both have, with other values; empty if there are none.
std::string setting_differences(const SavedCase& one, const SavedCase& other);

}  // namespace whyslow
