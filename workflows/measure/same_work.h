#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "profilers/launch/footprint.h"
#include "support/files.h"

namespace whyslow {

// Whether two private copies differ in anything that a case executes or reads. In any doubt, they do.
class SameWork {
 public:
  // The roots are of equal length.
  SameWork(const fs::path& base_root, const fs::path& head_root);

  // Given a whole run of each side.
  bool holds(const launch::Footprint& base, const launch::Footprint& head);

 private:
  // How much of a file matters. Each includes the one before.
  enum class Depth { presence, loaded_part, content };

  std::optional<std::set<fs::path>> shared_files(const launch::Footprint& footprint, std::size_t side);
  bool resolves_alike(const fs::path& relative) const;
  bool is_same_use(const fs::path& relative, const launch::Footprint::Use& use);
  bool is_same(const fs::path& relative, Depth depth);
  bool compare(const fs::path& relative, Depth depth) const;
  bool names_no_changed_file(const fs::path& relative, Depth depth);

  std::array<fs::path, 2> roots_;
  std::map<std::tuple<fs::path, Depth, fs::file_time_type, fs::file_time_type>, bool> compared_;
  std::optional<std::multimap<std::string, fs::path, std::less<>>> files_by_name_;
  std::map<fs::path, std::set<fs::path>> files_named_in_;
};

}  // namespace whyslow
