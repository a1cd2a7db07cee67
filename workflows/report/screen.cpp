#include "workflows/report/screen.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "support/columns.h"
#include "support/environment.h"
#include "support/text.h"

namespace whyslow {
namespace {

constexpr size_t kNarrowestScreen = 30;
constexpr size_t kColumnGap = 2;

size_t screen_width() {
  winsize size{};
  const size_t measured = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
  const size_t width = parse_number<size_t>(environment_value("COLUMNS")).value_or(measured);
  return width == 0 ? std::numeric_limits<int>::max() : std::max(width, kNarrowestScreen);
}

// Names of cases differ most at their ends, so the middle goes.
std::string shorten_middle(const std::string& text, size_t limit) {
  if (count_columns(text) <= limit) return text;
  size_t tail = text.size() - limit / 2;
  while (tail < text.size() && (text[tail] & 0xc0) == 0x80) ++tail;
  return shorten_to(text, limit - count_columns(text.substr(tail))) + text.substr(tail);
}

// Shortens long names a little, then drops columns, then shortens names as far as they stay recognisable.
std::vector<size_t> fit_columns(std::vector<Column>& columns, size_t room) {
  std::vector<size_t> widths;
  for (const Column& column : columns) {
    widths.push_back(column.heading.size());
    for (const std::string& cell : column.cells) widths.back() = std::max(widths.back(), count_columns(cell));
  }
  const auto too_wide = [&] {
    return std::accumulate(widths.begin(), widths.end(), size_t{0}) + kColumnGap * (widths.size() - 1) > room;
  };
  const auto shorten_names = [&](size_t least) {
    for (size_t at = 0; at < columns.size(); ++at) {
      while (columns[at].is_name && widths[at] > least && too_wide()) --widths[at];
    }
  };
  shorten_names(40);
  while (too_wide()) {
    const auto dropped = std::ranges::max_element(columns, {}, &Column::dispensable);
    if (dropped->dispensable == 0) break;
    widths.erase(widths.begin() + (dropped - columns.begin()));
    columns.erase(dropped);
  }
  shorten_names(10);
  return widths;
}

}  // namespace

std::string pad(const std::string& text, std::size_t width, bool align_right) {
  const std::string spaces(width - std::min(width, count_columns(text)), ' ');
  return align_right ? spaces + text : text + spaces;
}

Screen::Screen()
    : width_(screen_width()),
      colored_(isatty(STDOUT_FILENO) != 0 && environment_value("NO_COLOR").empty() &&
               environment_value("TERM") != "dumb") {}

std::string Screen::inked(std::string_view text, Ink ink) const {
  if (!colored_ || ink == Ink::plain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", index(ink), text);
}

void Screen::blank_line() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void Screen::line(std::size_t indent, const std::vector<Phrase>& phrases, std::size_t hanging, std::size_t gap) {
  const size_t margin = std::min(indent + hanging, width_ / 3);
  size_t column = 0;
  size_t spaces = std::min(indent, margin);  // Written before the next word, so that no line ends in them.
  const auto put = [&](std::string_view word, Ink ink) {
    if (column > 0 && column + spaces + count_columns(word) > width_) {
      text_ += '\n';
      column = 0;
      spaces = margin;
    }
    text_ += std::string(spaces, ' ') + inked(word, ink);
    column += spaces + count_columns(word);
  };
  for (const Phrase& phrase : phrases) {
    if (phrase.text.empty()) continue;
    const std::string text = printable(phrase.text);
    const std::string_view shown = std::string_view(text).substr(0, text.find_last_not_of(' ') + 1);
    const bool fits_a_line = margin + count_columns(shown) <= width_;
    for (const std::string_view word : fits_a_line ? std::vector{shown} : split(shown)) {
      if (!word.empty()) put(word, phrase.ink);
      spaces = word.empty() ? spaces : 1;
    }
    spaces = (shown.empty() ? spaces : 0) + gap + text.size() - shown.size();
  }
  if (column > 0) text_ += '\n';
}

void Screen::table(std::vector<Column> columns, const std::vector<Ink>& inks) {
  if (columns.empty()) return;
  for (Column& column : columns) {
    for (std::string& cell : column.cells) cell = printable(cell);
    column.cells.emplace(column.cells.begin(), column.heading);
  }
  const std::vector<size_t> widths = fit_columns(columns, width_);
  for (size_t row = 0; row <= inks.size(); ++row) {
    std::string line;
    for (size_t at = 0; at < columns.size(); ++at) {
      const bool last = at + 1 == columns.size();
      const std::string cell = pad(shorten_middle(columns[at].cells[row], widths[at]),
                                   last && !columns[at].is_figure ? 0 : widths[at], columns[at].is_figure);
      line += last ? inked(cell, row == 0 ? Ink::plain : inks[row - 1]) : cell + std::string(kColumnGap, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text_ += inked(line, row == 0 ? Ink::faint : Ink::plain) + '\n';
  }
}

}  // namespace whyslow
