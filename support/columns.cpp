#include "support/columns.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdint>

namespace whyslow {
namespace {

struct Extent {
  size_t bytes = 0;
  size_t columns = 0;
};

// An invalid byte is shown as a replacement character, and a control character as a space.
Extent first_character(std::string_view text) {
  utf8proc_int32_t character = 0;
  const auto bytes = utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &character);
  if (bytes <= 1) return {1, 1};
  const int columns = utf8proc_category(character) == UTF8PROC_CATEGORY_CC ? 1 : utf8proc_charwidth(character);
  return {static_cast<size_t>(bytes), static_cast<size_t>(columns)};
}

Extent longest_start(std::string_view text, size_t most_columns) {
  Extent start;
  while (start.bytes < text.size()) {
    const Extent next = first_character(text.substr(start.bytes));
    if (start.columns + next.columns > most_columns) break;
    start = {start.bytes + next.bytes, start.columns + next.columns};
  }
  return start;
}

}  // namespace

std::size_t count_columns(std::string_view text) { return longest_start(text, SIZE_MAX).columns; }

std::string shorten_to(std::string_view text, std::size_t limit) {
  if (text.size() <= limit || longest_start(text, limit).bytes == text.size()) return std::string(text);
  return std::string(text.substr(0, longest_start(text, std::max<size_t>(limit, 1) - 1).bytes)) + "…";
}

}  // namespace whyslow
