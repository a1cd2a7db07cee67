#pragma once

#include "support/files.h"

// Where whyslow finds its cache, and the files that it was installed with.
namespace whyslow {

// $XDG_CACHE_HOME/whyslow, created private. Empty when it cannot be written.
std::optional<fs::path> cache_folder();

// A file that ships with the program, such as the agent.
fs::path private_file(std::string_view name);

// The same file under a name that LD_PRELOAD can hold, which splits at spaces and colons.
std::string preloadable_file(std::string_view name);

}  // namespace whyslow
