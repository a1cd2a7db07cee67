#pragma once

#include <string>
#include <vector>

#include "workflows/revisions/source.h"

// Filling a private copy.
namespace whyslow::revisions {

// Writes `source` to `root`. Where `root` holds an earlier checkout, only the files that differ are touched.
void check_out(const Repository& repository, const Source& source, const fs::path& root);

// Lets a build ask git for the copy's commit and tags.
void describe_to_git(const Repository& repository, const Commit& commit, const fs::path& root);

// Copies files of the user's tree that the copy lacks, and returns those.
std::vector<std::string> copy_missing(const Repository& repository, const std::vector<std::string>& files,
                                      const fs::path& root);

}  // namespace whyslow::revisions
