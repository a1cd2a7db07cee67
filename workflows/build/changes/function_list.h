#pragma once

#include <set>
#include <string>
#include <vector>

#include "workflows/build/changes/changes.h"
#include "workflows/build/changes/source_edits.h"

namespace whyslow::changes {

struct ListedFunction {
  Function function;
  bool is_profiled = false;
  bool is_outlined = false;     // Its lines come from its source, not from profiles.
  std::set<std::string> hosts;  // The real functions that it was inlined into, on either side.
};

// Joins the functions that profiles name with those of the source, profiled ones first. Machine code is left unknown.
std::vector<ListedFunction> list_functions(const BothSides<ProfiledCode>& profiled, const Sources& sources,
                                           const Matching& matching, const SourceEdits& edits);

// Fills `code` of the functions, and `flags` of the changes.
void compare_programs(std::vector<ListedFunction>& functions, const BothSides<ProfiledCode>& profiled,
                      Changes& changes);

}  // namespace whyslow::changes
