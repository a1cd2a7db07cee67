#pragma once

#include <re2/re2.h>

#include <string>
#include <string_view>
#include <vector>

#include "support/failure.h"

namespace whyslow::results {

// A text without what terminals, editors and logs add: a BOM, CR, colour codes, and a time or a tag before each line.
class Input {
 public:
  Input(std::string_view raw, std::string_view source);
  Input(const Input&) = delete;

  std::string_view source() const { return source_; }
  std::string_view text() const { return text_; }
  bool has(std::string_view part) const { return text_.find(part) != std::string::npos; }
  // Views into text(), with empty lines.
  const std::vector<std::string_view>& lines() const { return lines_; }

  // Whether `part`, a view into text(), ends where the file does, with no line end or blank after it.
  bool may_be_cut(std::string_view part) const { return ends_in_word_ && part.end() + 1 == text().end(); }

  // `place` is a view into text().
  Failure damaged(std::string_view place, std::string_view cause) const;

 private:
  std::string_view source_;
  bool ends_in_word_;
  std::string text_;
  std::vector<std::string_view> lines_;
};

// A pattern over bytes, so that it also matches text that is not UTF-8.
class Pattern {
 public:
  explicit Pattern(const char* pattern) : compiled_(pattern, RE2::Latin1) {}

  // Matches the start of `text`, and sets one view for each group.
  template <typename... Views>
  bool match(std::string_view text, Views&... groups) const {
    re2::StringPiece found[sizeof...(groups) + 1];
    if (!compiled_.Match({text.data(), text.size()}, 0, text.size(), RE2::ANCHOR_START, found, std::size(found))) {
      return false;
    }
    [[maybe_unused]] const re2::StringPiece* group = found;
    ((++group, groups = {group->data(), group->size()}), ...);
    return true;
  }

 private:
  RE2 compiled_;
};

// The cells of a table row: they are parted by a tab or by two spaces, and may hold single spaces.
std::vector<std::string_view> split_columns(std::string_view row);

}  // namespace whyslow::results
