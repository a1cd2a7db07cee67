#pragma once

#include <string>

#include "workflows/commands/command.h"

namespace whyslow::commands {

// Options that the help prints under one heading.
po::options_description option_group(const std::string& heading);
po::options_description options_of(const Subcommand& subcommand);
std::string overview();
std::string help_for(const Subcommand& subcommand);

}  // namespace whyslow::commands
