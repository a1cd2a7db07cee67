#pragma once

#include <optional>
#include <string>

#include "workflows/build/repository.h"
#include "workflows/build/slot.h"

// CMake's first run in a folder spends its time on finding the compilers and on checks, and keeps the answers in its
// cache. A new copy starts with the cache of another where the edits between them cannot change those answers.
namespace whyslow::revisions {

// Digests of the words of the CMake files in the copy, and of the sources that CMake configured.
Stamps digest_cmake_files(const fs::path& root, const BuildRecord& record);

// Of the edits that `root` has since the slot's build, leaves out new sources that only CMake can have noticed, and
// CMake files that gained nothing but their names. What CMake generates runs a command again when that changes.
PathSet without_sources_added_to_cmake(const Slot& built, const fs::path& root, PathSet edits);

// The paths in which `tree`, checked out at `root` as `files`, differs from the neighbour's sources. Empty unless the
// neighbour has a CMake cache that may serve `tree`; is_complete_rebuild() has the last word.
std::optional<PathSet> edits_beside_cmake_cache(const Slot& neighbour, const Repository& repository,
                                                const std::string& tree, const fs::path& root, const Stamps& files);

void copy_cmake_cache(const Slot& from, const Slot& to);

}  // namespace whyslow::revisions
