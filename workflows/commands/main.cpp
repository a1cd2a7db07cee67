#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <boost/program_options/parsers.hpp>

#include "support/interrupt.h"
#include "support/progress.h"
#include "support/text.h"
#include "workflows/commands/command.h"
#include "workflows/commands/help.h"
#include "workflows/commands/resume.h"

namespace whyslow::commands {
namespace {

Arguments parse_arguments(const Subcommand& subcommand, const std::vector<std::string>& words) {
  Arguments arguments{.as_typed = words};
  const auto separator = std::ranges::find(words, "--");
  if (separator != words.end()) arguments.command.assign(separator + 1, words.end());
  try {
    const po::options_description options = options_of(subcommand);
    // No abbreviations: a script that used one would break when an option is added.
    const auto parsed = po::command_line_parser(std::vector(words.begin() + 2, separator))
                            .options(options)
                            .style(po::command_line_style::default_style & ~po::command_line_style::allow_guessing)
                            .run();
    arguments.operands = po::collect_unrecognized(parsed.options, po::include_positional);
    po::store(parsed, arguments.options);
  } catch (const po::error& error) {
    throw Failure(fmt::format("{}. See 'whyslow {} --help'.", error.what(), subcommand.name));
  }
  return arguments;
}

ExitStatus dispatch(std::vector<std::string> words) {
  if (words.size() == 3 && words[1] == "help") words = {words[0], words[2], "--help"};
  const std::string name = words.size() > 1 ? words[1] : "";
  if (name == "--version" || name == "--help" || name == "-h" || name == "help") {
    print(name == "--version" ? "whyslow " WHYSLOW_VERSION "\n" : overview());
    return ExitStatus::done;
  }
  if (name.empty()) throw Failure("no command given.\n\n" + overview());
  const auto subcommand = std::ranges::find(subcommands(), name, &Subcommand::name);
  if (subcommand == subcommands().end())
    throw Failure(fmt::format("unknown command '{}'. See 'whyslow --help'.", name));
  const Arguments arguments = parse_arguments(*subcommand, words);
  if (!arguments.has("help"))
    return subcommand->run(arguments.has("resume") ? parse_arguments(*subcommand, resumed_call(arguments)) : arguments);
  print(help_for(*subcommand));
  return ExitStatus::done;
}

int fail(std::string_view message, ExitStatus status) {
  const std::string text = fmt::format("whyslow: {}", message);
  for (const std::string_view line : split(text, "\n")) progress::note(line);
  return static_cast<int>(status);
}

// By itself glibc hands large blocks back to the kernel, and each growing table then faults its pages in again.
void reuse_freed_memory() {
  constexpr int kLargestHeapBlock = 32 << 20;  // The most that glibc allows.
  mallopt(M_MMAP_THRESHOLD, kLargestHeapBlock);
  mallopt(M_TRIM_THRESHOLD, 2 * kLargestHeapBlock);
}

int run_and_report(const std::vector<std::string>& words) {
  try {
    const ExitStatus status = dispatch(words);
    throw_if_interrupted();
    progress::clear();
    return static_cast<int>(status);
  } catch (const Failure& failure) {
    throw_if_interrupted();  // The signal may be what made a child fail.
    return fail(failure.what(), failure.status());
  } catch (const std::bad_alloc&) {
    return fail("out of memory", ExitStatus::bad_input);
  } catch (const std::exception& error) {
    return fail(error.what(), ExitStatus::bad_input);
  }
}

}  // namespace
}  // namespace whyslow::commands

int main(int count, char** values) {  // NOLINT(bugprone-exception-escape): only a failure to report a failure.
  whyslow::commands::reuse_freed_memory();
  std::vector<std::string> words(values, values + count);
  words.front() = "whyslow";
  try {
    whyslow::handle_signals();
    return whyslow::commands::run_and_report(words);
  } catch (const whyslow::Interrupted& interrupted) {
    whyslow::progress::clear();
    whyslow::end_by_signal(interrupted.signal);
  }
}
