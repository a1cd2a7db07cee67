#pragma once

#include <string_view>
#include <vector>

#include "collectors/profile/profile.h"

// Whose code a frame is. A path inside the user's repository is known by being relative.
namespace whyslow {

enum class Owner {
  marker,  // No function at all, such as "[sleep]".
  kernel,
  platform,   // The C library, or a language's runtime and standard library.
  installed,  // A package manager put it there.
  user,
};

Owner owner_of(std::string_view function, std::string_view file, std::string_view module);

// For each frame, whether it is the code that the profile is about: the user's, or else that of an installed program.
std::vector<bool> user_frames(const Profile& profile);

}  // namespace whyslow
