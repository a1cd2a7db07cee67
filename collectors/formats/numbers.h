#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace whyslow::formats {

// Rounds a series so that every running sum stays within 0.5 of the true one: a thousand values of 0.3 give 300.
class CarryRounder {
 public:
  std::int64_t operator()(double value);

 private:
  double carry_ = 0;
};

// Plain digits with no exponent, and without the noise that adding decimal fractions leaves.
void append_decimal(std::string& text, double value);

// Empty for a unit that is not one of time.
std::optional<double> nanoseconds_in(std::string_view unit);

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

inline std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace whyslow::formats
