#pragma once

#include <deque>
#include <string>
#include <vector>

#include "workflows/build/changes/tokens.h"

namespace whyslow::changes {

class SourceFile;

// A function or a declaration of a source file. No token belongs to two.
struct Item {
  enum class Kind { function, lambda, prototype, declaration };
  Kind kind = Kind::declaration;
  const SourceFile* file = nullptr;
  std::string name;                       // Qualified.
  std::vector<std::string_view> names;    // What it declares, unqualified.
  std::vector<std::string_view> classes;  // Those that it is a member of.
  bool is_field = false;
  std::string_view previous_field;  // The order of fields is part of their meaning.
  int first_line = 0;
  int last_line = 0;
  Tokens tokens;

  bool is_function() const { return kind == Kind::function || kind == Kind::lambda; }
  bool covers(int line) const { return line >= first_line && line <= last_line; }
  std::string_view own_name() const { return names.empty() ? "" : names.front(); }
  // Sorted, with its classes.
  std::vector<std::string> identifiers() const;
};

// A file's text and its outline. Files in other languages have no items.
class SourceFile {
 public:
  SourceFile(std::string path, std::string text);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;

  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }
  Language language() const { return language_; }
  int line_count() const { return static_cast<int>(lines_.size()); }
  // From 1, without its line end; empty outside the file.
  std::string_view line(int number) const { return number >= 1 && number <= line_count() ? lines_[number - 1] : ""; }
  // Each before those inside it.
  const std::deque<Item>& items() const { return items_; }
  // The items that have a token on the line.
  const std::vector<const Item*>& items_on(int line) const;

 private:
  std::string path_;
  std::string text_;
  Language language_;
  std::vector<std::string_view> lines_;
  std::deque<Item> items_;
  std::vector<std::vector<const Item*>> items_by_line_;
};

}  // namespace whyslow::changes
