#pragma once

#include <string_view>
#include <vector>

#include "support/words.h"

// The words and signs of source code, without comments and spaces.
namespace whyslow::changes {

enum class Language { other, c, cpp, java, rust, go, python, javascript, typescript };

Language language_of(std::string_view path);
inline bool is_script(Language language) { return language >= Language::python; }

struct Token {
  enum class Kind { word, literal, sign };
  std::string_view text;
  int line = 0;
  Kind kind = Kind::sign;

  bool is(std::string_view word_or_sign) const { return kind != Kind::literal && text == word_or_sign; }
  bool is_word() const { return kind == Kind::word; }
  // Each logical line of Python starts with one, which may be empty.
  bool is_indentation() const { return kind == Kind::literal && (text.empty() || text[0] == ' ' || text[0] == '\t'); }
  // A word that is no keyword.
  bool is_identifier() const;
};

using Tokens = std::vector<Token>;

struct TokenizedSource {
  Tokens code;
  std::vector<Tokens> directives;  // Of the preprocessor, each from its "#".
};

// Where the branches of an #if open or close the same bracket, only the first branch's counts as a sign.
TokenizedSource tokenize(std::string_view text, Language language);

bool is_word_byte(char byte);
// Like a macro: "MAX_SIZE".
bool is_upper_case(std::string_view word);

}  // namespace whyslow::changes
