#pragma once

#include <optional>
#include <string>

#include "profilers/launch/process.h"
#include "workflows/revisions/build_record.h"
#include "workflows/revisions/slot.h"

namespace whyslow::revisions {

struct BuildAttempt {
  launch::Outcome outcome;
  BuildRecord record;
};

// Runs the script at the slot's root, with debug information added, and writes the slot's log.
BuildAttempt run_build(const Slot& slot, const std::string& script, const std::string& commit,
                       std::optional<std::chrono::nanoseconds> limit = {});

// All that a build could learn from its surroundings before it reads a file: variables, and the compilers on PATH.
std::string describe_surroundings();

}  // namespace whyslow::revisions
