#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "workflows/build/changes/changes.h"

namespace whyslow::changes {

// Neighbouring changed lines, on both sides.
struct ChangedRun {
  Lines base;
  Lines head;
};

struct FilePatch {
  std::string base_file;  // Empty for a new file.
  std::string head_file;  // Empty for a deleted one.
  std::vector<ChangedRun> runs;
};

// Reads git's unified diff without context lines. The runs name no file.
std::vector<FilePatch> parse_patch(std::string_view diff);

}  // namespace whyslow::changes
