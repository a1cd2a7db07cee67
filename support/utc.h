#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace whyslow {

// "2026-03-01T12:00:00Z". Such texts sort by time.
std::string format_utc(std::time_t time);

// An ISO 8601 date, with an optional time and zone, in the form above. Without a zone it is taken to be UTC.
std::optional<std::string> to_utc(std::string_view iso_time);

}  // namespace whyslow
