#pragma once

#include <algorithm>
#include <string_view>

#include "collectors/profile/capture.h"

namespace whyslow::testing {

// The total of a sample type over the stacks that have the function; over all of them for "".
inline double sum_below(const Profile& profile, std::string_view type, std::string_view function = "") {
  const auto column = profile.find_type(type);
  double sum = 0;
  for (std::size_t at = 0; column && at < profile.samples().size(); ++at) {
    const auto is_wanted = [&](FrameId frame) { return function.empty() || profile.function(frame) == function; };
    if (std::ranges::any_of(profile.frames_of(profile.samples()[at].stack), is_wanted))
      sum += profile.value(at, *column);
  }
  return sum;
}

inline double elapsed_below(const Captures& captures, std::string_view function = "") {
  return sum_below(captures.at(ProfileKind::wall).profile, "elapsed", function);
}

}  // namespace whyslow::testing
