#pragma once

#include <optional>
#include <string>

#include "workflows/build/snapshot.h"

// Files whose content is not in a git tree, but only a pointer to it: those of Git LFS, and large ones of the working
// tree, which would otherwise be hashed and copied in every run.
namespace whyslow::revisions {

// No source file is as large, so no edit of one is lost in a pointer.
inline constexpr std::uintmax_t kLargeFileBytes = 16 << 20;

// For a large file of the working tree: the repository's own object, if it has one, or else a pointer.
std::string object_for_large_file(const Repository& repository, const fs::path& submodule, const std::string& path);

// Replaces the pointers among these files of a copy by their content. Throws Failure where that is needed and missing.
void fill_large_files(const Repository& repository, const Source& source, const fs::path& root,
                      const std::vector<std::string>& files);

}  // namespace whyslow::revisions
