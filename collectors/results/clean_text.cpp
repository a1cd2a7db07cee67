#include "collectors/results/clean_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace whyslow::results {
namespace {

// GitHub Actions and Jenkins put the time first; sbt, Maven and Ant put a tag.
constexpr const char* kLinePrefix =
    R"(((?:\[?\d{4}-\d\d-\d\d[T ][\d:.]+Z?\]? |\[[\d:.]{8,}\] )?(?: *\[(?i:info|java|exec|stdout)\] ?)?))";

std::string without_colours(std::string_view raw) {
  std::string text;
  text.reserve(raw.size());
  for (std::size_t at = raw.starts_with("\xef\xbb\xbf") ? 3 : 0; at < raw.size(); ++at) {
    if (raw[at] != '\x1b' && raw[at] != '\xc2' && raw[at] != '\r') {
      text += raw[at];
    } else if (raw.substr(at).starts_with("\x1b[")) {
      at = std::min(raw.find_first_not_of("0123456789;?", at + 2), raw.size());
    } else if (raw.substr(at).starts_with("\xc2\xa0")) {  // A web page's no-break space.
      text += ' ';
      ++at;
    } else if (!raw.substr(at).starts_with("\r\n") && !raw.substr(at).starts_with("\r\r")) {
      text += raw[at] == '\r' ? '\n' : raw[at];
    }
  }
  return text;
}

template <typename Visit>
void for_each_line(std::string_view text, const Visit& visit) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    visit(line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

}  // namespace

Input::Input(std::string_view raw, std::string_view source)
    : source_(source), ends_in_word_(!raw.empty() && !contains(kSpaces, raw.substr(raw.size() - 1))) {
  static const Pattern log_prefix(kLinePrefix);
  for_each_line(without_colours(raw), [&](std::string_view line) {
    std::string_view prefix;
    if (line.starts_with("20") || trim(line).starts_with('[')) log_prefix.match(line, prefix);
    line.remove_prefix(prefix.size());
    text_.append(line.substr(0, line.find_last_not_of(" \t") + 1)) += '\n';
  });
  for_each_line(text_, [&](std::string_view line) { lines_.push_back(line); });
}

Failure Input::damaged(std::string_view place, std::string_view cause) const {
  const auto line = 1 + std::count(text_.data(), place.data(), '\n');
  return Failure(printable(fmt::format("{}, line {}: {}", source_, line, cause.substr(0, 300))));
}

std::vector<std::string_view> split_columns(std::string_view row) {
  std::vector<std::string_view> cells;
  for (std::string_view part : split(row, "\t")) {
    for (part = trim(part); !part.empty(); part = trim(part.substr(cells.back().size()))) {
      cells.push_back(part.substr(0, part.find("  ")));
    }
  }
  return cells;
}

}  // namespace whyslow::results
