#include "workflows/measure/harness/hand_over.h"

#include <algorithm>

#include "profilers/launch/variables.h"
#include "support/text.h"
#include "workflows/measure/harness/command_words.h"
#include "workflows/measure/harness/single_case.h"

namespace whyslow::harness {
namespace {

// A program that lies in the tool's temporary folder is about to be deleted.
constexpr std::string_view kHandOverScript = R"sh(set -e
here=${0%/*}
notes=$(mktemp -d "$here/programs/XXXXXX")
program=$1
shift
case $program in "$here"/*) cp "$program" "$notes"; program=$notes/${program##*/} ;; esac
cat /proc/$$/environ > "$notes/environment"
printf '%s\0' "$(pwd -P)" "$program" "$@" > "$notes/words"
)sh";

std::vector<std::string> zero_terminated(const fs::path& file) {
  const std::string text = read_file(file);
  std::vector<std::string> words;
  for (std::size_t at = 0; at < text.size(); at += words.back().size() + 1) words.emplace_back(text.c_str() + at);
  return words;
}

}  // namespace

HandOver::HandOver() { write_file(script(), kHandOverScript); }

std::vector<launch::Command> HandOver::run(launch::Command tool) const {
  remove_tree(folder_ / "programs");
  fs::create_directory(folder_ / "programs");
  tool.environment["GOTMPDIR"] = folder_.path();
  tool.timeout.reset();  // It is a build.
  output_of_listing(tool);
  std::vector<launch::Command> programs;
  for (const fs::path& notes : fs::directory_iterator(folder_ / "programs")) {
    const std::vector<std::string> words = zero_terminated(notes / "words");
    launch::Command& program = programs.emplace_back(launch::Command{{words.begin() + 1, words.end()}, words.at(0)});
    program.words[0] = program.folder / program.words[0];
    for (const std::string& entry : zero_terminated(notes / "environment")) {
      const std::string name = entry.substr(0, entry.find('=')),
                        value = entry.substr(std::min(name.size() + 1, entry.size()));
      if (value != launch::variable_of(tool, name)) program.environment[name] = value;
    }
  }
  std::ranges::sort(programs, {}, [](const launch::Command& program) {
    return std::pair(program.folder, fs::path(program.words[0]).filename());
  });
  // Such as taskset. What env sets is in the programs' environment already.
  const auto prefix = std::span(tool.words).first(started_program(tool).position);
  for (launch::Command& program : programs) program.words.insert(program.words.begin(), prefix.begin(), prefix.end());
  return programs;
}

launch::Command command_of_program(const launch::Command& program, const Invocation& invocation) {
  launch::Command command = invocation.command;
  command.words = program.words;
  command.folder = program.folder;
  command.environment.insert(program.environment.begin(), program.environment.end());
  return command;
}

}  // namespace whyslow::harness
