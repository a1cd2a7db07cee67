#pragma once

#include <string>

#include "profilers/launch/process.h"

namespace whyslow::profilers {

// What the file that a command starts allows. Of a script, nothing is known.
struct Program {
  fs::path path;  // Empty when it is not found.
  bool is_static = false;
  bool has_sanitizer = false;
  bool is_go = false;
  bool has_other_libc = false;  // musl, or a 32-bit one.

  // A preloaded library would break it. A static program only ignores one, and its children may take it.
  bool refuses_preload() const { return has_sanitizer || has_other_libc; }
  // Empty when the agent can enter it.
  std::string why_no_agent() const;
};

// The file that the word would start, in the command's folder and with its PATH. Empty when there is none.
fs::path find_executable(const std::string& word, const launch::Command& command);

Program inspect_program(const launch::Command& command);

// Puts the agent before whatever the command preloads already.
void preload_agent(launch::Command& command, const std::string& agent, const std::string& ring);

}  // namespace whyslow::profilers
