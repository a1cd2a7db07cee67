#pragma once

#include <vector>

#include "collectors/profile/profile.h"
#include "workflows/build/builder.h"
#include "workflows/build/changes/changes.h"

namespace whyslow::changes {

struct ProfiledSide {
  const revisions::BuiltSide& side;
  std::vector<const Profile*> profiles;  // Their frames say which functions and binaries matter.
};

// Needs the sides' files still in place. What cannot be read is left unknown, with a remark.
Changes find_changes(const ProfiledSide& base, const ProfiledSide& head);

}  // namespace whyslow::changes
