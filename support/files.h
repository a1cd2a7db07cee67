#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "support/descriptor.h"

namespace whyslow {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path);
// For files that may vanish, such as those under /proc.
std::optional<std::string> try_read_file(const fs::path& path);

// Replaces the file in one step, so that a crash or a full disk leaves the old content. Creates missing folders.
void write_file(const fs::path& path, std::string_view content);
// Removes what write_file left in a folder when whyslow was killed. Nothing may be writing there.
void remove_drafts(const fs::path& folder);
void write_all(int descriptor, std::string_view content, std::string_view name_in_errors);

// The end of a log, indented for an error message; empty when there is no such file.
std::string last_lines(const fs::path& log, int count = 12);

// Removes a tree even where a build made parts of it read-only. Never throws.
void remove_tree(const fs::path& root) noexcept;

// By the text alone: no link is followed. A folder is not inside itself, and nothing is inside "".
inline bool is_inside(const fs::path& path, const fs::path& folder) {
  return !folder.empty() && path.native().starts_with(folder.native() + '/');
}

}  // namespace whyslow
