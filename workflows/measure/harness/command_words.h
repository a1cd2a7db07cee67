#pragma once

#include <span>
#include <string_view>

#include "profilers/launch/process.h"

// Reading and editing a benchmark's command line.
namespace whyslow::harness {

struct StartedProgram {
  std::size_t position = 0;  // Among the command's words.
  fs::path path;             // Empty when it is not found.
};

// The program that a command runs, also behind env, taskset and the like.
StartedProgram started_program(const launch::Command& command);

// Whether an ELF file holds any of the texts.
bool program_holds(const fs::path& program, std::initializer_list<std::string_view> texts);

// The last value of "OPTION=VALUE" or "OPTION VALUE".
std::optional<std::string> option_value(std::span<const std::string> words, std::string_view option);
void add_unless_given(std::vector<std::string>& words, const std::string& option, const std::string& value);
// `options` each take a value, and are separated by spaces.
void remove_options(std::vector<std::string>& words, std::string_view options);
// Removes the words from `first` on that are neither an option nor the value of one of `options`.
void remove_operands(std::vector<std::string>& words, std::size_t first, std::string_view options);

// A regular expression for just this text, in the syntax that POSIX, Go and Rust share.
std::string pattern_for_exactly(std::string_view text);

}  // namespace whyslow::harness
