#pragma once

#include <string>
#include <utility>
#include <vector>

#include "collectors/profile/profile.h"
#include "support/text.h"

namespace whyslow::flamegraph {

// `path` is "root;...;leaf".
inline StackId stack_of(Profile& profile, std::string_view path, std::uint32_t line = 0) {
  StackId stack = StackId::root;
  for (const std::string_view name : split(path, ";")) {
    stack = profile.push(stack, profile.intern(Frame{.function = profile.intern(name), .line = line}));
  }
  return stack;
}

inline Profile profile_of(const std::vector<std::pair<std::string, double>>& stacks) {
  Profile profile({SampleType{"samples", "count"}});
  for (const auto& [path, value] : stacks) profile.add({stack_of(profile, path)}, 0, value);
  return profile;
}

}  // namespace whyslow::flamegraph
