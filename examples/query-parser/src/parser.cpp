#include "parser.h"

#include "lexer.h"

namespace {

std::uint64_t add_to_hash(std::uint64_t hash, std::string_view text) {
  for (const char c : text) hash = (hash ^ c) * 0x100000001b3;
  return hash;
}

}  // namespace

Query parse_query(std::string_view text) {
  Query query;
  Lexer lexer(text);
  for (Token token = lexer.next_token(); token.kind != TokenKind::end; token = lexer.next_token()) {
    if (token.kind == TokenKind::keyword) ++query.clauses;
    if (token.text == "=" || token.text == "<" || token.text == ">") ++query.comparisons;
    if (token.kind != TokenKind::number) query.fingerprint = add_to_hash(query.fingerprint, token.text);
  }
  return query;
}
