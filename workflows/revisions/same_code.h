#pragma once

#include <string>
#include <vector>

#include "workflows/revisions/sides.h"

namespace whyslow::revisions {

struct CodeCheck {
  bool identical = false;
  std::vector<std::string> warnings;    // For the front of Result::warnings.
  std::vector<std::string> unreadable;  // What profiles will lack, such as debug information. Say it before measuring.
};

// Starts each command once, for a few seconds at most, and compares the code that they load. The sides may be programs
// that the user built. Throws Failure when a revision loads code from the user's tree or from the other side.
CodeCheck check_code(const Side& base, const launch::Command& base_command, const Side& head,
                     const launch::Command& head_command);

}  // namespace whyslow::revisions
