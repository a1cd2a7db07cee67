#pragma once

#include <string>

#include "workflows/build/builder.h"

// How the sources of two sides differ. Both sides need a `repository`; paths are relative to their roots.
namespace whyslow::revisions {

// Git's unified diff, with renames found and the prefixes a/ and b/. It covers submodules and uncommitted and new
// files, and ignores the user's diff settings. Git quotes only names with control characters, '"' or '\'.
std::string source_diff(const BuiltSide& base, const BuiltSide& head, int context_lines);

// whyslow reads the user's version for both sides, so a difference in this file is none between them.
inline bool is_suite_file(const fs::path& file) { return file.filename() == "whyslow.toml"; }

// Without suite files.
std::vector<std::string> changed_files(const BuiltSide& base, const BuiltSide& head);

}  // namespace whyslow::revisions
