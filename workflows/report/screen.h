#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "workflows/report/table.h"

namespace whyslow {

enum class Ink { plain = 0, bold = 1, faint = 2, red = 31, yellow = 33, blue = 36 };

struct Phrase {
  std::string text;
  Ink ink = Ink::plain;
};

// Text for standard output. It is coloured on a terminal unless NO_COLOR is set, and wrapped to COLUMNS or the
// terminal's width; a log gets whole lines. Control characters in the text never reach the output.
class Screen {
 public:
  Screen();

  std::size_t width() const { return width_; }
  std::size_t height() const { return std::ranges::count(text_, '\n'); }
  // At most one in a row, and none at the top.
  void blank_line();
  // Empty phrases are skipped. Lines after the first are indented by `hanging` more.
  void line(std::size_t indent, const std::vector<Phrase>& phrases, std::size_t hanging = 2, std::size_t gap = 3);
  // `inks` has one for each row, for its last cell.
  void table(std::vector<Column> columns, const std::vector<Ink>& inks);

  std::string text() && { return std::move(text_); }

 private:
  std::string inked(std::string_view text, Ink ink) const;

  std::size_t width_;
  bool colored_;
  std::string text_;
};

// To `width` columns.
std::string pad(const std::string& text, std::size_t width, bool align_right = false);

}  // namespace whyslow
