#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "collectors/profile/profile.h"
#include "support/files.h"

namespace whyslow::changes {

enum Which : std::size_t { kBase, kHead };
inline constexpr std::array kSides{kBase, kHead};
template <typename Value>
using Both = std::array<Value, 2>;

struct ProfiledFunction {
  std::string name;
  std::string file;  // Relative to the root where there is one; empty without debug information.
  std::string module;
  int start_line = 0;
  bool is_java = false;  // It may then be a library's: only its name can tell.
  std::set<int> lines;
  std::set<std::string> hosts;  // The real functions that it was inlined into.
};

// The user's own code in one side's profiles.
struct ProfiledCode {
  std::vector<ProfiledFunction> functions;
  std::set<std::string> binaries;
};

// `root` is empty for a prebuilt program.
ProfiledCode profiled_code(const std::vector<const Profile*>& profiles, const fs::path& root);

inline bool is_inside(std::string_view path, std::string_view folder) {
  return !folder.empty() && path.starts_with(folder) && path.substr(folder.size()).starts_with('/');
}

}  // namespace whyslow::changes
