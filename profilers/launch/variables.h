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

}  // namespace whyslow::launch
