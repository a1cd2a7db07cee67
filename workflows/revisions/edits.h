#pragma once

#include <optional>
#include <string>

#include "workflows/revisions/sides.h"

// How the sources of two sides differ. Both sides need a `repository`; paths are relative to their roots.
namespace whyslow::revisions {

// Git's unified diff, with renames found and the prefixes a/ and b/. It covers submodules and uncommitted and new
// files, and ignores the user's diff settings. Git quotes only names with control characters, '"' or '\'.
std::string source_diff(const Side& base, const Side& head, int context_lines = 3);

std::vector<std::string> changed_files(const Side& base, const Side& head);

// The commit between the sides that made a "+" line of that diff, given by its place in the head, or a "-" line, given
// by its place in the base. It may lie on either side's branch. Empty for an uncommitted edit.
std::optional<Commit> commit_that_added(const Side& base, const Side& head, const std::string& file, int line);
std::optional<Commit> commit_that_removed(const Side& base, const Side& head, const std::string& file, int line);

}  // namespace whyslow::revisions
