#pragma once

#include <chrono>
#include <optional>
#include <string_view>

// Messages on standard error: one line that is rewritten on a terminal, plain lines in a log.
namespace whyslow::progress {

// Starts a stage, such as "building base".
void stage(std::string_view name);
// Detail on the current stage. A log gets one at most every ten seconds.
void update(std::string_view detail, std::optional<std::chrono::duration<double>> time_left = {});
// A line that stays.
void note(std::string_view message);
// Removes the progress line. Call it before writing results.
void clear();

}  // namespace whyslow::progress
