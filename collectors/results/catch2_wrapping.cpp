#include "collectors/results/catch2_wrapping.h"

#include <fmt/core.h>

#include "support/text.h"

namespace whyslow::results::catch2 {
namespace {

bool may_break_at(std::string_view text, std::size_t at) {
  return at == text.size() || (text[at] == ' ' && text[at - 1] != ' ') || contains("[({<|", text.substr(at, 1)) ||
         contains("])}>.,:;*+-=&/\\", text.substr(at - 1, 1));
}

// The length of the first line; 0 where it would be broken inside a word.
std::size_t first_break(std::string_view text, std::size_t width) {
  std::size_t length = std::min(text.size(), width);
  while (length > 0 && !may_break_at(text, length)) --length;
  return trim(text.substr(0, length), " ").size();
}

bool has_added_hyphen(std::string_view line, std::size_t width) {
  return line.size() == width && line.ends_with('-') && first_break(line, width - 1) == 0;
}

bool breaks_after(std::string_view line, std::string_view gap, std::string_view rest, std::size_t width) {
  return first_break(fmt::format("{}{}{}", line, gap, rest), width) == line.size();
}

}  // namespace

bool wraps_before(std::string_view line, std::string_view next, std::size_t width) {
  // A line longer than the column shows that the table's spacing was lost, and with it the width.
  return line.size() >= width || breaks_after(line, " ", next, width) || breaks_after(line, "", next, width);
}

std::string unwrap(std::span<const std::string_view> lines, std::size_t width) {
  std::string name;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    if (name.empty() || has_added_hyphen(*line, width)) {
      name.insert(0, line->substr(0, line->size() - (name.empty() ? 0 : 1)));
      continue;
    }
    // Where both would be wrapped alike, a space is usual only after a comma or a semicolon.
    const bool has_space = !breaks_after(*line, "", name, width) || line->ends_with(',') || line->ends_with(';');
    name = fmt::format("{}{}{}", *line, has_space ? " " : "", name);
  }
  return name;
}

}  // namespace whyslow::results::catch2
