#pragma once

#include <optional>
#include <string>

#include "profilers/launch/process.h"
#include "workflows/build/copy.h"
#include "workflows/build/slot.h"

namespace whyslow::revisions {

struct BuildOrder {
  std::string script;
  std::optional<std::chrono::duration<double>> timeout;
  bool is_variant = false;        // Nothing is printed, and its objects are not cached.
  bool remembers_outside = true;  // See ObjectCacheUse.
};

struct BuildAttempt {
  launch::Outcome outcome;
  BuildRecord record;
  bool has_compile_error = false;
  bool may_be_stale = false;       // It changed a file outside its copy that cached objects depend on.
  bool compiled_serially = false;  // Most of its time went to compilers, and it never ran two at once.
};

// Runs the script at the slot's root, with debug information added and the object cache at hand, and writes the slot's
// log. `before` is the copy as it is now, and `earlier` the build that it holds, if it is to be updated.
BuildAttempt run_build(const Slot& slot, const BuildOrder& order, const GitView& git, const Stamps& before,
                       const BuildRecord& earlier);

}  // namespace whyslow::revisions
