#pragma once

#include <string>

// All that a build could learn before it reads a file.
namespace whyslow::revisions {

// Any variable may steer a build, so all count but those that only tell one terminal or CI job from the next.
bool is_incidental(std::string_view assignment);

// For -march=native.
const std::string& describe_processor();

// The variables, the processor, and the compilers on PATH.
std::string describe_surroundings();

}  // namespace whyslow::revisions
