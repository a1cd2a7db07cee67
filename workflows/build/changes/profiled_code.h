#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "collectors/profile/profile.h"
#include "model/side.h"
#include "support/files.h"

namespace whyslow::changes {

struct ProfiledFunction {
  std::string name;
  std::string file;  // Relative to the root where there is one; empty without debug information.
  std::string module;
  int start_line = 0;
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

}  // namespace whyslow::changes
