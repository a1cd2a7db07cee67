#include "workflows/commands/command.h"

#include <unistd.h>

#include <algorithm>

#include "support/files.h"
#include "support/progress.h"

namespace whyslow::commands {
namespace {

std::vector<Subcommand>& registered() {
  static std::vector<Subcommand> table;
  return table;
}

}  // namespace

Registration::Registration(Subcommand subcommand) {
  const auto place = std::ranges::upper_bound(registered(), subcommand.position, {}, &Subcommand::position);
  registered().insert(place, std::move(subcommand));
}

const std::vector<Subcommand>& subcommands() { return registered(); }

void print(std::string_view text) {
  progress::clear();
  write_all(STDOUT_FILENO, text, "to standard output");
}

}  // namespace whyslow::commands
