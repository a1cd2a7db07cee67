#pragma once

#include <string_view>

// How a profile marks the waits for which it cannot name the awaited thread.
namespace whyslow {

inline constexpr std::string_view kSpinFrame = "[spin]";  // Below a function that runs only to wait.

// On elapsed time that a thread got because it may be the one to end another's wait.
inline constexpr std::string_view kWakerLabel = "waker", kGuessedWaker = "guessed";

}  // namespace whyslow
