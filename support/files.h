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
void write_all(int descriptor, std::string_view content, std::string_view name_in_errors);

// The end of a log, indented for an error message; empty when there is no such file.
std::string last_lines(const fs::path& log, int count = 12);

// $XDG_CACHE_HOME/whyslow, created private. Empty when it cannot be written.
std::optional<fs::path> cache_folder();

// A file that ships with the program, such as the agent.
fs::path private_file(std::string_view name);

// The same file under a name that LD_PRELOAD can hold, which splits at spaces and colons.
std::string preloadable_file(std::string_view name);

// A private folder that is removed with its content: by this object, or by a later whyslow if this one is killed.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(TemporaryFolder&& other) noexcept;
  TemporaryFolder& operator=(TemporaryFolder&&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
  Descriptor lock_;
};

// Removes a tree even where a build made parts of it read-only. Never throws.
void remove_tree(const fs::path& root) noexcept;

}  // namespace whyslow
