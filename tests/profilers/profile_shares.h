#pragma once

#include <algorithm>
#include <string_view>

#include "collectors/profile/capture.h"
#include "support/text.h"

namespace whyslow::testing {

// The total of the samples whose stacks have a function with `name` in it, and one with `also`.
inline double total_under(const Profile& profile, const SampleType& type, std::string_view name,
                          std::string_view also = "") {
  double total = 0;
  for (size_t at = 0; at < profile.samples().size(); ++at) {
    const auto frames = profile.frames_of(profile.samples()[at].stack);
    const auto has = [&](std::string_view part) {
      return std::ranges::any_of(frames, [&](FrameId frame) { return contains(profile.function(frame), part); });
    };
    if (has(name) && has(also)) total += profile.value(at, profile.find_type(type.name).value());
  }
  return total;
}

inline double share_under(const Profile& profile, const SampleType& type, std::string_view name) {
  return total_under(profile, type, name) / profile.total(profile.find_type(type.name).value());
}

}  // namespace whyslow::testing
