#pragma once

#include <span>

#include "support/files.h"
#include "workflows/commands/command.h"

namespace whyslow::commands {

// The run folder of a subcommand that reads saved runs. Publishing replaces a folder's earlier run, so where the
// default holds an input it is whyslow-diff, and where -o does this throws Failure.
fs::path output_apart_from(const Arguments& arguments, std::span<const fs::path> inputs);

}  // namespace whyslow::commands
