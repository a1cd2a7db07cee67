#pragma once

#include <set>

#include "collectors/profile/capture.h"
#include "support/files.h"

// Allocations and lock waits, from the profiles that a program of Go's testing package writes.
namespace whyslow::go {

std::vector<std::string> profile_flags(const std::set<ProfileKind>& kinds, const fs::path& folder);
Captures read_profiles(const std::set<ProfileKind>& kinds, const fs::path& folder);

// For a run that is timed: a coarse heap profile, and then its use. The collector works on stacks of its own, and that
// time goes to the stacks that allocated, in proportion to their bytes.
std::string coarse_heap_flag(const fs::path& folder);
void pass_collections_to_allocators(Captures& captures, const fs::path& folder);

}  // namespace whyslow::go
