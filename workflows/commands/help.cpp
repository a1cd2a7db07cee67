#include "workflows/commands/help.h"

#include <fmt/core.h>

#include <sstream>

namespace whyslow::commands {

po::options_description option_group(const std::string& heading) {
  constexpr unsigned kLineLength = 100;
  return {heading, kLineLength, kLineLength / 2};
}

po::options_description options_of(const Subcommand& subcommand) {
  po::options_description options = option_group("Options");
  subcommand.declare(options);
  options.add_options()("help,h", "show this help");
  return options;
}

std::string overview() {
  std::string text =
      "whyslow says whether a benchmark really changed, and which edit did it.\n\n"
      "  whyslow diagnose --base main --build 'make bench' -- ./bench\n\n"
      "That compares two sides: the base (main) and the head (your working tree).\n\nCommands:\n";
  for (const Subcommand& subcommand : subcommands()) {
    text += fmt::format("  {:<12}{}\n", subcommand.name, subcommand.summary);
  }
  return text + "\n'whyslow COMMAND --help' shows options and examples. 'whyslow --version' shows the version.\n";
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
