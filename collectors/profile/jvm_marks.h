#pragma once

#include <string_view>

// How a JVM's profile says what Flight Recorder could not tell.
namespace whyslow {

// The whole stack of a wait on behalf of virtual threads.
inline constexpr std::string_view kVirtualThreadFrame = "[unknown place in a virtual thread]";

// Stands for any of the methods that the JIT compiler inlined into its caller, where samples cannot tell them apart.
inline constexpr std::string_view kInlinedCodeFrame = "[inlined code]";

}  // namespace whyslow
