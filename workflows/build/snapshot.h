#pragma once

#include <string>
#include <vector>

#include "workflows/build/repository.h"

// What a side is built from.
namespace whyslow::revisions {

struct Source {
  std::string revision;  // As the user gave it, or "working tree".
  Commit commit;         // For the working tree, the commit under it.
  std::string tree;      // Every file, with submodules as plain folders. It exists only through `Repository`.
  bool uncommitted = false;
  std::vector<std::string> new_files;  // Those of `tree` that git does not track.
};

Source source_of(const Repository& repository, const Commit& commit, const std::string& revision);

// Tracked and new files as they are now, without build output.
Source working_tree(const Repository& repository);

// `source` with one commit undone. Throws Failure when later edits conflict with that.
Source without_commit(const Repository& repository, Source source, const Commit& unwanted);

// All, or those that lie in `places`.
std::vector<std::string> files_of(const Repository& repository, const std::string& tree,
                                  const std::vector<std::string>& places = {});

// Those that the user has not checked out.
std::vector<std::string> empty_submodules(const Repository& repository, const std::string& tree);

// Whether `path` is one of `places`, or lies in one.
bool lies_in(std::string_view path, const std::vector<std::string>& places);

// The tree with `paths` as they are in `donor`.
std::string graft(const Repository& repository, const std::string& tree, const std::string& donor,
                  const std::vector<std::string>& paths);

}  // namespace whyslow::revisions
