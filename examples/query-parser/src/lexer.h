#pragma once

#include <string_view>

enum class TokenKind { keyword, name, number, symbol, end };

struct Token {
  TokenKind kind;
  std::string_view text;
};

class Lexer {
 public:
  explicit Lexer(std::string_view query) : rest_(query) {}
  Token next_token();

 private:
  std::string_view take_while(bool (*belongs)(char));

  std::string_view rest_;
};
