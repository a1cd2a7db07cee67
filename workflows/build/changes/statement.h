#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workflows/build/changes/tokens.h"

namespace whyslow::changes {

// A file's code, with each opening bracket linked to its closing one.
class Code {
 public:
  explicit Code(Tokens tokens);

  std::size_t size() const { return tokens_.size(); }
  // An empty token outside the file.
  const Token& operator[](std::size_t at) const { return at < size() ? tokens_[at] : none_; }
  // `at` itself unless a bracket opens there.
  std::size_t closing(std::size_t at) const { return at < size() ? closing_[at] : at; }
  // Likewise for "<", where it can be that of template arguments.
  std::size_t closing_angle(std::size_t at) const;
  // The last token of a lambda that starts here.
  std::optional<std::size_t> end_of_lambda(std::size_t at) const;

 private:
  Tokens tokens_;
  std::vector<std::size_t> closing_;
  Token none_;
};

// One statement of a file, namespace or class, recognised by its shape alone: macros are not expanded.
struct Statement {
  enum class Kind { declaration, prototype, function, type, enumeration, scope };
  Kind kind = Kind::declaration;
  std::size_t end = 0;                  // Past its last token.
  std::size_t body = 0;                 // The "{" of a function, type or scope.
  std::vector<std::string_view> names;  // What it declares.
  std::string function_name;            // With the classes that are written in front of it.
  bool takes_space = false;             // As a member, it would be part of each object.
};

Statement read_statement(const Code& code, std::size_t begin, std::size_t limit, Language language);

}  // namespace whyslow::changes
