#include "workflows/store/history/rerun.h"

#include <algorithm>

#include "support/text.h"
#include "workflows/measure/settings/command_line.h"

namespace whyslow::history {
namespace {

// Those that say what is measured, as opposed to where, for how long, or what becomes of the result.
constexpr std::string_view kWorkloadOptions[] = {
    "--build",   "--name",    "--suite",   "--config",    "--param",  "--overlay", "--setup",         "--check",
    "--cleanup", "--harness", "--timeout", "--threshold", "--metric", "--input",   "--runs-per-setup"};

}  // namespace

std::string rerun_line(const Result& result) {
  const std::vector<std::string> words =
      result.invocation.empty() ? std::vector<std::string>() : parse_command(result.invocation);
  const auto command = std::ranges::find(words, "--");
  const auto has_option = [&](std::string_view name) {
    return std::any_of(words.begin(), command,
                       [&](std::string_view word) { return word.substr(0, word.find('=')) == name; });
  };
  // Without a command, whyslow.toml names the benchmarks, unless the sides were two commands or saved results.
  const std::string& program = result.sides.front().command;
  // Saved results are two operands, so some word that is no option follows another.
  const auto are_plain = [](std::string_view one, std::string_view next) {
    return !one.starts_with('-') && !next.starts_with('-');
  };
  const bool has_operands = words.size() > 2 && std::adjacent_find(words.begin() + 1, command, are_plain) != command;
  const bool uses_suite =
      !program.empty() && !words.empty() && !has_operands && !has_option("--head-cmd") && !has_option("--head-files");
  if (command == words.end() && !uses_suite) return "-- " + (program.empty() ? "BENCHMARK_COMMAND" : program);
  std::vector<std::string> kept;
  for (auto word = words.begin(); word != command; ++word) {
    if (std::ranges::count(kWorkloadOptions, word->substr(0, word->find('='))) == 0) continue;
    kept.push_back(*word);
    if (!contains(*word, "=") && word + 1 != command) kept.push_back(*++word);
  }
  kept.insert(kept.end(), command, words.end());
  return shell_line(kept);
}

std::string bisect_command(const std::string& base, const std::string& head, std::string_view name,
                           const std::string& rerun) {
  std::string filter = "^";
  for (const char letter : name) {
    if (contains("\\.^$|?*+()[]{}", {&letter, 1})) filter += '\\';
    filter += letter;
  }
  const std::vector<std::string> words{"whyslow", "bisect", "--base", base, "--head", head, "--filter", filter + "$"};
  return shell_line(words) + (rerun.empty() ? "" : " ") + rerun;
}

}  // namespace whyslow::history
