#pragma once

#include "collectors/profile/capture.h"
#include "support/files.h"

// Folded text has no unit and no labels. For the KIND.folded files of a run folder, both are known all the same.
namespace whyslow::diagnosis {

bool is_own_folded_file(const fs::path& file);
Capture restore_folded(const Profile& counts, const fs::path& file);

}  // namespace whyslow::diagnosis
