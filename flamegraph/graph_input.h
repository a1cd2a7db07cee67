#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "collectors/profile/profile.h"

namespace whyslow::flamegraph {

// One profile as it is to be drawn.
struct Source {
  const Profile* profile = nullptr;
  double scale = 1;           // Multiplies every value: 1 / operations gives cost per operation.
  std::uint64_t samples = 0;  // How many were taken, where that is known. It sets the noise of a single run.
  const std::map<std::string, std::string>* renames = nullptr;  // Function names to draw under another name.
};

// A sample's scaled value; 0 for one that cannot be drawn, such as a negative one.
double drawn_value(const Source& source, std::size_t sample, std::size_t type);

}  // namespace whyslow::flamegraph
