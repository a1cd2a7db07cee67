#include "workflows/commands/help.h"

#include <fmt/core.h>

#include <sstream>

namespace whyslow::commands {

po::options_description options_of(const Subcommand& subcommand) {
  constexpr unsigned kLineLength = 100;
  po::options_description options("Options", kLineLength, kLineLength / 2);
  subcommand.declare(options);
  options.add_options()("help,h", "show this help");
  return options;
}

std::string overview() {
  std::string text =
      "whyslow says whether a benchmark really changed, and which code did it.\n\n"
      "  whyslow diagnose --base main --build 'make bench' -- ./bench\n\nCommands:\n";
  for (const Subcommand& subcommand : subcommands()) {
    text += fmt::format("  {:<12}{}\n", subcommand.name, subcommand.summary);
  }
  return text + "\n'whyslow COMMAND --help' shows options and examples; 'whyslow --version' the version.\n";
}

std::string help_for(const Subcommand& subcommand) {
  std::ostringstream text;
  text << "whyslow " << subcommand.name << ": " << subcommand.summary << "\n\nUsage:\n";
  for (const auto usage : subcommand.usage) text << "  whyslow " << usage << '\n';
  text << '\n' << options_of(subcommand) << "\nExamples:\n";
  for (const auto example : subcommand.examples) text << "  " << example << '\n';
  return text.str();
}

}  // namespace whyslow::commands
