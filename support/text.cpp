#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <cmath>

namespace whyslow {
namespace {

std::string in_steps_of_thousand(double value, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; std::abs(value) >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  const double size = std::abs(value);
  const bool whole = unit == units.begin() && value == std::round(value);
  const int decimals = whole || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  if (!whole && size < 0.1) return fmt::format("{:.2g}{}", value, *unit);
  return fmt::format("{:.{}f}{}", value, decimals, *unit);
}

}  // namespace

std::string_view trim(std::string_view text, std::string_view unwanted) {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const size_t end = text.find_first_of(separators, start);
    pieces.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  boost::algorithm::replace_all(text, from, to);
  return text;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("\x1b[")) {
      at = std::min(text.find_first_not_of("0123456789;?", at + 2), text.size());
    } else if (text[at] == '\xc2' && at + 1 < text.size() && (text[at + 1] & 0xe0) == 0x80) {
      shown += ' ';  // U+0080 to U+009F are control characters too.
      ++at;
    } else {
      shown += std::iscntrl(static_cast<unsigned char>(text[at])) != 0 ? ' ' : text[at];
    }
  }
  return shown;
}

std::string shell_line(std::span<const std::string> words) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || contains("_-+=.,/:@%", std::string(1, c)); };
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    const bool bare = !word.empty() && std::ranges::all_of(word, plain);
    line += bare ? word : "'" + replace_all(word, "'", "'\\''") + "'";
  }
  return line;
}

std::string format_duration(double nanoseconds) {
  return in_steps_of_thousand(nanoseconds, {" ns", " µs", " ms", " s"});
}
std::string format_bytes(double bytes) { return in_steps_of_thousand(bytes, {" B", " kB", " MB", " GB", " TB"}); }
std::string format_count(double count) { return in_steps_of_thousand(count, {"", " k", " M", " G", " T"}); }

std::string with_unit(std::string_view figure, std::string_view plural_unit) {
  // A short unit, such as "ms", is no plural.
  if (figure == "1" && plural_unit.size() > 3 && plural_unit.ends_with('s') && !contains(plural_unit, "/"))
    plural_unit.remove_suffix(plural_unit.ends_with("sses") || plural_unit.ends_with("ches") ? 2 : 1);
  return fmt::format("{} {}", figure, plural_unit);
}

}  // namespace whyslow
