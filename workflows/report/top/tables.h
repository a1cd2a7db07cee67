#pragma once

#include <string>

#include "collectors/profile/profile.h"

// The text that `whyslow top` prints.
namespace whyslow::top {

struct TableOptions {
  std::size_t rows = 25;  // In each table; 0 for all.
  bool by_total = false;
  bool exact = false;  // Plain numbers in the profile's unit, for scripts.
};

std::string functions_table(const Profile& profile, const TableOptions& options);

// The callers, callees and lines of the function of this name, or else of the costliest that matches it as a pattern.
std::string function_tables(const Profile& profile, const std::string& pattern, const TableOptions& options);

}  // namespace whyslow::top
