#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace whyslow {

inline constexpr std::string_view kSpaces = " \t\r\n";

std::string_view trim(std::string_view text, std::string_view unwanted = kSpaces);
// The non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = kSpaces);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// The whole text as a number. An integer type may be given a base.
template <typename Number, typename... Base>
std::optional<Number> parse_number(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// Users' text made safe for a terminal: colour codes are dropped, and other control characters become spaces.
std::string printable(std::string_view text);

// The words as one line that a shell would split into the same words.
std::string shell_line(std::span<const std::string> words);

// Three significant digits in the unit that suits: "412 ms", "1.50 MB", "2.10 M".
std::string format_duration(double nanoseconds);
std::string format_bytes(double bytes);
std::string format_count(double count);
// "2 cache-misses", but "1 cache-miss"
std::string with_unit(std::string_view figure, std::string_view plural_unit);

}  // namespace whyslow
