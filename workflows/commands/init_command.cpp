#include <fmt/core.h>

#include "workflows/commands/command.h"
#include "workflows/measure/settings/suite.h"

namespace whyslow::commands {
namespace {

void declare_init(po::options_description& options) {
  options.add_options()("build", po::value<std::string>()->value_name("SHELL"), "the build command (default: a guess)");
}

ExitStatus run_init(const Arguments& arguments) {
  if (!arguments.operands.empty()) throw Failure("put the benchmark's command after '--'. See 'whyslow init --help'.");
  const fs::path file = fs::proximate(project_root()) / kSuiteFile;
  const std::string name = file.lexically_normal();
  if (fs::exists(fs::symlink_status(file)))
    throw Failure(fmt::format("{} exists already, and was left as it is.", name));
  write_file(file, starting_suite(project_root(), arguments.get("build"), arguments.command));
  print(fmt::format("wrote {}. Check its build and command, then run: whyslow diagnose --base main\n", name));
  return ExitStatus::done;
}

const Registration kInit({.name = "init",
                          .position = 115,
                          .summary = "write a commented whyslow.toml to start from",
                          .usage = {"init [--build 'SHELL'] [-- CMD...]"},
                          .examples = {"whyslow init", "whyslow init --build 'make bench' -- ./bench"},
                          .declare = declare_init,
                          .run = run_init});

}  // namespace
}  // namespace whyslow::commands
