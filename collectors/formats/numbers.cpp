#include "collectors/formats/numbers.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace whyslow::formats {

std::int64_t CarryRounder::operator()(double value) {
  constexpr double kLargest = 9.2e18;
  if (value == std::trunc(value)) return static_cast<std::int64_t>(std::clamp(value, -kLargest, kLargest));
  if (std::isnan(value)) return 0;
  const double whole = std::floor(value + carry_ + 0.5);
  carry_ += value - whole;
  return static_cast<std::int64_t>(whole);
}

void append_decimal(std::string& text, double value) {
  char digits[400];
  char* const end = std::end(digits);
  if (std::abs(value) < 1e18 && value == std::trunc(value)) {
    text.append(digits, std::to_chars(digits, end, static_cast<std::int64_t>(value)).ptr);
    return;
  }
  if (std::abs(value) < 1e11) {
    std::from_chars(digits, std::to_chars(digits, end, value, std::chars_format::scientific, 11).ptr, value);
  }
  text.append(digits, std::to_chars(digits, end, value, std::chars_format::fixed).ptr);
}

std::optional<double> nanoseconds_in(std::string_view unit) {
  if (unit == "nanoseconds" || unit == "ns") return 1;
  if (unit == "microseconds" || unit == "us") return 1e3;
  if (unit == "milliseconds" || unit == "ms") return 1e6;
  if (unit == "seconds" || unit == "s") return 1e9;
  return std::nullopt;
}

}  // namespace whyslow::formats
