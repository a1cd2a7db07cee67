#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "collectors/profile/profile.h"

// How functions and values are shown.
namespace whyslow::flamegraph {

// A marker is a frame that is no function, such as "[sleep]".
enum class Origin : std::uint8_t { own, library, kernel, marker };

// `is_users` is what user_frames() says of the frame.
Origin origin_of(const Profile& profile, const Frame& frame, bool is_users);

// "std::vector<int>::push_back" becomes "std::vector<…>::push_back".
std::string short_name(std::string_view function);

// "nanoseconds", "bytes", or what is counted, such as "samples".
std::string unit_of(const SampleType& type);
// "412 ms", "1.50 MB", "1,204 samples" or "1 sample"
std::string format_value(double value, std::string_view unit);
// Head minus base, with a sign.
std::string format_delta(double base, double head, std::string_view unit);

}  // namespace whyslow::flamegraph
