#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <string>

// Text from literals and numbers that are not negative. It is for what each box of a picture has, where format strings
// would take most of the time.
namespace whyslow::flamegraph {

// Written with two decimals.
struct Hundredths {
  double value;
};
// The same, but a whole number has none.
struct Pixels {
  double value;
};
// For the script: six significant digits, or more in a whole number.
struct Figure {
  double value;
};

inline constexpr std::size_t kLongestNumber = 24;

char* put(char* at, std::integral auto number) { return std::to_chars(at, at + kLongestNumber, number).ptr; }

template <std::size_t Size>
char* put(char* at, const char (&text)[Size]) {
  return std::copy_n(text, Size - 1, at);
}

inline char* put(char* at, Hundredths number) {
  const auto hundredths = static_cast<std::uint32_t>(number.value * 100 + 0.5);  // NOLINT(bugprone-incorrect-roundings)
  at = put(at, hundredths / 100);
  *at++ = '.';
  *at++ = static_cast<char>('0' + hundredths / 10 % 10);
  *at++ = static_cast<char>('0' + hundredths % 10);
  return at;
}

inline char* put(char* at, Pixels number) {
  at = put(at, Hundredths{number.value});
  return at[-1] == '0' && at[-2] == '0' ? at - 3 : at;
}

inline char* put(char* at, Figure number) {
  const double value = number.value;
  const std::int64_t whole =
      value < 1e15 ? static_cast<std::int64_t>(value + 0.5) : 0;  // NOLINT(bugprone-incorrect-roundings)
  if (whole >= 100'000 || static_cast<double>(whole) == value) return put(at, whole);
  return std::to_chars(at, at + kLongestNumber, value, std::chars_format::general, 6).ptr;
}

template <typename... Pieces>
void append_pieces(std::string& text, const Pieces&... pieces) {
  char line[(std::max(sizeof(Pieces), kLongestNumber) + ...)];
  char* end = line;
  ((end = put(end, pieces)), ...);
  text.append(line, end - line);
}

}  // namespace whyslow::flamegraph
