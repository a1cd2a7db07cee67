#include <numeric>

#include "workflows/build/changes/statement.h"

namespace whyslow::changes {

Code::Code(Tokens tokens) : tokens_(std::move(tokens)), closing_(tokens_.size()) {
  std::iota(closing_.begin(), closing_.end(), 0);
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < size(); ++at) {
    const Token& token = tokens_[at];
    if (token.is("(") || token.is("[") || token.is("{")) open.push_back(at);
    const std::string_view opener = token.is(")") ? "(" : token.is("]") ? "[" : token.is("}") ? "{" : "";
    // Braces are trusted over the other brackets.
    while (opener == "{" && !open.empty() && !tokens_[open.back()].is("{")) open.pop_back();
    if (!open.empty() && tokens_[open.back()].is(opener)) {
      closing_[open.back()] = at;
      open.pop_back();
    }
  }
}

std::size_t Code::closing_angle(std::size_t at) const {
  constexpr std::size_t kLongestArguments = 400;
  if (!(*this)[at].is("<")) return at;
  int depth = 0;
  for (std::size_t next = at; next < size() && next < at + kLongestArguments; next = closing(next) + 1) {
    const Token& token = tokens_[next];
    if (token.is(";") || token.is("}") || token.is(")")) break;
    if (token.is("<")) ++depth;
    if (token.is(">") && --depth == 0) return next;
  }
  return at;
}

std::optional<std::size_t> Code::end_of_lambda(std::size_t at) const {
  constexpr int kMostSpecifiers = 24;
  const Code& code = *this;
  const Token& before = code[at - 1];
  const bool follows_value = before.kind != Token::Kind::sign ? !before.is("return") : is_one_of(before.text, ") ] [");
  if (!code[at].is("[") || follows_value || code[at + 1].is("[")) return std::nullopt;
  std::size_t next = closing(at) + 1;
  if (!is_one_of(code[next].text, "( { < -> mutable __attribute__")) return std::nullopt;
  for (int step = 0; step < kMostSpecifiers && !is_one_of(code[next].text, "; , ) } ="); ++step) {
    if (code[next].is("{")) return closing(next);
    next = closing(closing_angle(next)) + 1;
  }
  return std::nullopt;
}

}  // namespace whyslow::changes
