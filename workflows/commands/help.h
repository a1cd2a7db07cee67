#pragma once

#include <string>

#include "workflows/commands/command.h"

namespace whyslow::commands {

po::options_description options_of(const Subcommand& subcommand);
std::string overview();
std::string help_for(const Subcommand& subcommand);

}  // namespace whyslow::commands
