#pragma once

#include <string>
#include <vector>

#include "workflows/build/snapshot.h"

// Filling a private copy.
namespace whyslow::revisions {

// Of the files that were last checked out.
enum class Present { all, some };
// Writes the files of `source` that `root` lacks, or has from another tree.
void check_out(const Repository& repository, const Source& source, const fs::path& root, Present present);

// What git tells a build about its copy.
struct GitView {
  std::string digest;                       // Of the commit, the tags, and whether there are edits.
  std::vector<std::string> revision_names;  // The commit's short hash, and its tags as a string would start.
  std::vector<std::string> object_stores;   // They only grow, so they are no input.
};
// Lets a build ask git for the copy's commit and tags.
GitView describe_to_git(const Repository& repository, const Source& source, const fs::path& root);

// Gives the copy those of the user's `files` that it lacks, and returns them. Each is copied once, into `store`, and
// linked from there.
std::vector<std::string> copy_missing(const Repository& repository, const std::vector<std::string>& files,
                                      const fs::path& store, const fs::path& root);
// Removes such copies where they differ from the original, or are not among `files`. True if there were any.
bool drop_outdated_copies(const Repository& repository, const std::vector<std::string>& files, const fs::path& store,
                          const fs::path& root);

}  // namespace whyslow::revisions
