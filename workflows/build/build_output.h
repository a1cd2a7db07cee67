#pragma once

#include "support/files.h"

namespace whyslow::revisions {

// An object file, library, executable, class file or the like, by its name or first bytes.
bool is_compiled(const fs::path& file);

// Whether a file that git does not track was made by a build in the tree at `root`.
bool is_build_output(const fs::path& root, const fs::path& relative);

}  // namespace whyslow::revisions
