#pragma once

#include <vector>

#include "workflows/build/builder.h"
#include "workflows/measure/runner.h"
#include "workflows/measure/settings/settings.h"

// From settings to built sides, and from those to something to run.
namespace whyslow {

revisions::Recipe recipe_for(const Settings& settings, const fs::path& log_folder);

struct BuiltSides {
  std::vector<revisions::BuiltSide> sides;  // The base, then each head. With nothing to compare, only the head.
  std::vector<std::string> warnings;
};
// Builds the revisions, or describes the commands that the user built.
BuiltSides build_sides(const Settings& settings, const fs::path& log_folder);

SideToRun side_to_run(const revisions::BuiltSide& side);

}  // namespace whyslow
