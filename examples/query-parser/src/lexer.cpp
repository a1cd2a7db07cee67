#include "lexer.h"

#include <algorithm>
#include <array>
#include <string>

namespace {

constexpr std::array<std::string_view, 7> kKeywords{"select", "from", "where", "and", "or", "order", "by"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_'; }
bool is_space(char c) { return c == ' ' || c == '\n'; }

bool is_keyword(std::string_view word) {
  // Most words are names, which are longer than any keyword.
  return word.size() <= 6 && std::find(kKeywords.begin(), kKeywords.end(), word) != kKeywords.end();
}

}  // namespace

std::string_view Lexer::take_while(bool (*belongs)(char)) {
  const std::string_view taken = rest_.substr(0, std::find_if_not(rest_.begin(), rest_.end(), belongs) - rest_.begin());
  rest_.remove_prefix(taken.size());
  return taken;
}

Token Lexer::next_token() {
  take_while(is_space);
  if (rest_.empty()) return {TokenKind::end, {}};
  if (is_digit(rest_.front())) return {TokenKind::number, take_while(is_digit)};
  if (is_letter(rest_.front())) {
    const std::string_view word = take_while(is_letter);
    return {is_keyword(word) ? TokenKind::keyword : TokenKind::name, word};
  }
  const std::string_view symbol = rest_.substr(0, 1);
  rest_.remove_prefix(1);
  return {TokenKind::symbol, symbol};
}
