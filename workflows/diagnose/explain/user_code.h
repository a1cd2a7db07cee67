#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "collectors/profile/profile.h"

namespace whyslow::explain {

// For each frame, whether it is the user's own code. Source paths in the repository must be relative.
std::vector<bool> user_frames(const Profile& profile);

// The name that stays the same across revisions: no template arguments, parameters or clone suffix. A lambda takes
// the name of the function that it is written in.
std::string plain_name(std::string_view function);

}  // namespace whyslow::explain
