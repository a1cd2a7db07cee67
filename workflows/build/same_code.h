#pragma once

#include <string>
#include <vector>

#include "workflows/build/builder.h"

namespace whyslow::revisions {

struct CodeCheck {
  bool identical = false;
  bool both_have_own_code = false;      // Machine code that the other side does not load.
  std::vector<std::string> warnings;    // For the front of Result::warnings.
  std::vector<std::string> unreadable;  // What profiles will lack, such as debug information. Say it before measuring.
};

// Compares the files that a run of each side loaded as code. An empty list means that it could not run. The sides may
// be programs that the user built. Throws Failure when a revision loads code from the user's tree or the other side.
CodeCheck check_code(const BuiltSide& base, const std::vector<fs::path>& base_loaded, const BuiltSide& head,
                     const std::vector<fs::path>& head_loaded);

}  // namespace whyslow::revisions
