#pragma once

#include <set>

#include "collectors/profile/capture.h"
#include "support/files.h"

// Allocations and lock waits, from the profiles that a program of Go's testing package writes.
namespace whyslow::go {

std::vector<std::string> profile_flags(const std::set<ProfileKind>& kinds, const fs::path& folder);
Captures read_profiles(const std::set<ProfileKind>& kinds, const fs::path& folder);

}  // namespace whyslow::go
