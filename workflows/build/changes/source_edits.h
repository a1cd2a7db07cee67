#pragma once

#include <map>
#include <vector>

#include "workflows/build/changes/changes.h"
#include "workflows/build/changes/matching.h"
#include "workflows/build/changes/side_sources.h"

namespace whyslow::changes {

struct SourceEdits {
  std::vector<Edit> edits;
  // Indices into `edits`.
  std::map<ItemPair, std::vector<std::size_t>> inside;  // Cosmetic ones too.
  std::map<ItemPair, std::vector<std::size_t>> used_by;
  std::size_t skipped_files = 0;  // Changed ones without samples, in a very large change.
};

// Cuts the changed runs into edits. Their commits are left empty.
SourceEdits find_edits(const Sources& sources, const Matching& matching);

// Extends `declares` through other declarations, and finds the functions that use each edit.
void follow_declarations(SourceEdits& found, Sources& sources, const Matching& matching);

// The edit in unified form, cut short where it is long. `heading` follows the "@@" line's numbers.
std::string hunk_of(const Edit& edit, FilePair files, std::string_view heading, int most_lines = 40);

}  // namespace whyslow::changes
