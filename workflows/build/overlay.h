#pragma once

#include <string>
#include <vector>

#include "workflows/build/snapshot.h"

// Files of the working tree that go on every side.
namespace whyslow::revisions {

struct Overlay {
  std::vector<std::string> paths;  // Relative to the root.
  Source donor;                    // The working tree, where there are paths.
  std::vector<std::string> loose;  // Their files that the donor's tree lacks, such as ignored data.
};

// Throws Failure for a path that is missing or outside the repository.
Overlay find_overlay(const Repository& repository, const std::vector<fs::path>& paths);

// Ignored files that the commands name as arguments, or that lie in folders which they name. Never build output.
std::vector<std::string> ignored_inputs(const Repository& repository,
                                        const std::vector<std::vector<std::string>>& commands);

// The words of `text` that could be paths below the root.
std::vector<std::string> paths_mentioned(std::string_view text);

}  // namespace whyslow::revisions
