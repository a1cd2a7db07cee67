#pragma once

#include <algorithm>
#include <string>

#include "profilers/launch/process.h"
#include "support/environment.h"

namespace whyslow::launch {

// The value that the command will see; empty where it is not set.
inline std::string variable_of(const Command& command, const std::string& name) {
  if (std::ranges::count(command.unset, name) > 0) return {};
  const auto set = command.environment.find(name);
  return set != command.environment.end() ? set->second : environment_value(name.c_str());
}

// For a list with colons, such as LD_PRELOAD.
inline void prepend_to_variable(Command& command, const std::string& name, const std::string& value) {
  const std::string present = variable_of(command, name);
  command.environment[name] = present.empty() ? value : value + ":" + present;
  std::erase(command.unset, name);
}

}  // namespace whyslow::launch
