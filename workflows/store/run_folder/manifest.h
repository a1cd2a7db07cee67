#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/files.h"

namespace whyslow {

// The files in a folder that whyslow wrote and nobody has changed since, as listed in the folder's .whyslow-files.
// Nothing else is ever moved, replaced or removed. All paths are relative to the folder.
class Manifest {
 public:
  explicit Manifest(fs::path folder);

  std::vector<fs::path> all() const;
  std::vector<fs::path> under(const fs::path& subfolder) const;
  // The file of somebody else that stands where `path` would go; empty when there is none.
  fs::path obstacle_to(const fs::path& path) const;

  // Until end_filling(), whatever appears in the subfolder is whyslow's, even if whyslow is killed.
  void begin_filling(const fs::path& subfolder);
  void end_filling();

  void write(const fs::path& path, std::string_view content);
  // These two also remove the folders that they leave empty.
  void remove(const std::vector<fs::path>& paths);
  using Moves = std::vector<std::pair<fs::path, fs::path>>;
  void move(const Moves& moves);

  static constexpr std::string_view kListName = ".whyslow-files";

 private:
  void adopt(const fs::path& subfolder);
  // The list only grows, until it is long: on ext4, replacing a file waits for the disk.
  void append(const std::string& lines) const;
  void remove_empty_folders(fs::path subfolder) const;

  fs::path folder_;
  std::map<fs::path, std::string> fingerprints_;
  fs::path filling_;
};

// Relative, and without "..".
bool stays_inside(const fs::path& path);

}  // namespace whyslow
