#include "workflows/build/changes/statement.h"

#include <algorithm>
#include <cctype>

namespace whyslow::changes {
namespace {

class StatementReader {
 public:
  StatementReader(const Code& code, std::size_t begin, std::size_t limit, Language language)
      : code_(code), begin_(begin), limit_(limit), language_(language) {}

  Statement read() {
    std::size_t at = begin_;
    for (; at < limit_ && !code_[at].is(";") && !starts_next_statement(at); at = last_of_group(at) + 1) {
      if (code_[at].is("{") && !in_initializer_ && read_body(at)) return std::move(statement_);
      see(at);
    }
    statement_.end = at < limit_ && code_[at].is(";") ? at + 1 : std::min(at, limit_);
    if (statement_.kind == Statement::Kind::declaration && called_ && statement_.names.empty()) {
      if (!is_given_values(*called_)) statement_.kind = Statement::Kind::prototype;
      statement_.names = {code_[*called_].text};
    }
    statement_.takes_space = statement_.kind == Statement::Kind::declaration && !is_shared_;
    return std::move(statement_);
  }

 private:
  // Go ends its statements with the line.
  bool starts_next_statement(std::size_t at) const {
    return language_ == Language::go && at > begin_ && code_[at].line > code_[at - 1].line &&
           is_one_of(code_[at].text, "func type var const import");
  }

  // "Table table(100);" and "Table table(kSize);" declare variables, not functions.
  bool is_given_values(std::size_t name) const {
    const Token& first = code_[name + 2];
    const bool is_constant =
        is_upper_case(first.text) || (first.text.starts_with('k') && first.text.size() > 1 &&
                                      std::isupper(static_cast<unsigned char>(first.text[1])) != 0);
    return first.kind == Token::Kind::literal ||
           (first.is_word() && is_constant && is_one_of(code_[name + 3].text, ") , +"));
  }

  std::size_t last_of_group(std::size_t at) const {
    if (is_operator(at)) {
      std::size_t last = at + 1;
      while (last + 1 < limit_ && !code_[last + 1].is("(") && !code_[last + 1].is(";")) ++last;
      return last;
    }
    const bool may_open_arguments = code_[at - 1].is_word() && code_[at].is("<");
    return may_open_arguments ? code_.closing_angle(at) : code_.closing(at);
  }

  // Takes note of a token outside all brackets.
  void see(std::size_t at) {
    const Token& token = code_[at];
    if (token.is("=") && !called_) in_initializer_ = true;
    if (token.is(",")) in_initializer_ = false;
    if (in_initializer_) return;
    if (token.is(":") || token.is("->") || is_one_of(token.text, "extends implements throws requires where")) {
      in_member_list_ |= token.is(":") && called_;
      past_name_ |= called_ || type_keyword_;
    }
    is_shared_ |= is_one_of(token.text, "static typedef using friend");
    if (is_keyword(at, "namespace", Language::cpp) || is_keyword(at, "mod", Language::rust)) is_scope_ = true;
    if (is_type_keyword(at) && !type_keyword_) {
      type_keyword_ = at;
      called_.reset();  // It was a macro without a semicolon.
    }
    if (past_name_ || (at > begin_ && is_one_of(code_[at - 1].text, "@ :"))) return;
    if (is_operator(at)) called_ = at;
    if (token.is("(") && code_[at + 1].is("*") && code_[at + 2].is_identifier() && code_[at + 3].is(")")) {
      statement_.names.push_back(code_[at + 2].text);
    }
    if (token.is_identifier()) see_identifier(at);
  }

  // "Event" in Java's "Event[] events".
  bool is_element_type(std::size_t at) const {
    std::size_t after = at + 1;
    while (code_[after].is("[") && code_[after + 1].is("]")) after += 2;
    return language_ == Language::java && after > at + 1 && code_[after].is_identifier();
  }

  void see_identifier(std::size_t at) {
    if (is_element_type(at)) return;
    const Token& token = code_[at];
    const Token& next = code_[code_[at + 1].is("<") ? code_.closing_angle(at + 1) + 1 : at + 1];
    if (next.is("(") && !is_keyword(at, "func", Language::go)) {
      // Macros such as EXPORT(int) and LOCKS(mutex) stand on either side of the name.
      if (!called_ || !is_upper_case(token.text) || is_upper_case(code_[*called_].text)) called_ = at;
      return;
    }
    const bool is_tag = is_type_keyword(at - 1);
    const bool is_go_name = language_ == Language::go && is_one_of(code_[at - 1].text, "type var const");
    const bool is_declarator = is_one_of(next.text, "= ; , [ { : final extends implements for");
    if (called_ && !is_upper_case(code_[*called_].text)) return;
    if (is_scope_ ? !token.is("mod") : is_declarator || is_go_name || (is_tag && next.is("<"))) {
      statement_.names.push_back(token.text);
      if (type_keyword_) called_.reset();
    }
  }

  // Most of these words are plain names in the other languages.
  bool is_keyword(std::size_t at, std::string_view word, Language language) const {
    return language_ == language && code_[at].is(word);
  }
  bool is_operator(std::size_t at) const { return is_keyword(at, "operator", Language::cpp); }

  bool is_type_keyword(std::size_t at) const {
    const Token& token = code_[at];
    if (token.is("record") && !code_[at + 1].is_identifier()) return false;
    if (language_ == Language::java) return is_one_of(token.text, "class enum interface record");
    if (language_ == Language::rust) return is_one_of(token.text, "struct enum union impl trait");
    return is_one_of(token.text, language_ == Language::c ? "struct union enum" : "struct union enum class");
  }

  std::string written_name(std::size_t at) const {
    std::string name(code_[at].text);
    for (std::size_t next = at + 1; is_operator(at) && next <= last_of_group(at); ++next) {
      name.append(code_[next].is_word() ? " " : "").append(code_[next].text);
    }
    if (code_[at - 1].is("~")) name = std::string(code_[--at].text) + name;
    while (at > begin_ + 1 && code_[at - 1].is("::")) {
      at -= 2;
      for (int depth = 0; at > begin_ && (depth > 0 || code_[at].is(">")); --at) {
        depth += static_cast<int>(code_[at].is(">")) - static_cast<int>(code_[at].is("<"));
      }
      if (!code_[at].is_identifier()) break;
      name.insert(0, std::string(code_[at].text) + "::");
    }
    return name;
  }

  // True when the statement ends with this pair of braces.
  bool read_body(std::size_t open) {
    using Kind = Statement::Kind;
    const std::size_t close = code_.closing(open);
    const bool initializes_member = in_member_list_ && (code_[open - 1].is_word() || code_[open - 1].is(">"));
    if (initializes_member || statement_.kind != Kind::declaration) return false;
    statement_.body = open;
    statement_.end = std::min(close + 1, limit_);
    const bool is_record = type_keyword_ && code_[*type_keyword_].is("record");
    if (is_scope_ || (code_[open - 2].is("extern") && code_[open - 1].kind == Token::Kind::literal)) {
      statement_.kind = Kind::scope;
    } else if (called_ && !is_record) {
      statement_.kind = Kind::function;
      statement_.names = {code_[*called_].text};
      statement_.function_name = written_name(*called_);
    } else if (type_keyword_) {
      if (is_record && called_) statement_.names = {code_[*called_].text};
      return read_type();
    } else {
      return !is_one_of(code_[close + 1].text, "; ,");  // Java's "static { }" has no semicolon.
    }
    return true;
  }

  bool read_type() {
    past_name_ = false;
    if (language_ == Language::rust && statement_.names.size() > 1) statement_.names = {statement_.names.back()};
    const bool is_enumeration = language_ != Language::java && type_keyword_ && code_[*type_keyword_].is("enum");
    statement_.kind = is_enumeration ? Statement::Kind::enumeration : Statement::Kind::type;
    // In C, further names may follow.
    return language_ != Language::c && language_ != Language::cpp;
  }

  const Code& code_;
  std::size_t begin_;
  std::size_t limit_;
  Language language_;
  Statement statement_;
  std::optional<std::size_t> called_;  // The name in front of the parameters.
  std::optional<std::size_t> type_keyword_;
  bool is_scope_ = false;
  bool is_shared_ = false;
  bool in_initializer_ = false;
  bool in_member_list_ = false;  // A constructor's.
  bool past_name_ = false;
};

}  // namespace

Statement read_statement(const Code& code, std::size_t begin, std::size_t limit, Language language) {
  return StatementReader(code, begin, limit, language).read();
}

}  // namespace whyslow::changes
