#include "workflows/build/changes/statement.h"

#include <algorithm>
#include <cctype>

namespace whyslow::changes {
namespace {

// How one language with braces writes its declarations. Most keywords are plain names in the other languages.
struct Syntax {
  std::string_view type_keywords;
  std::string_view scope_keyword;
  std::string_view line_starters;     // Go: these start a statement without a semicolon before them.
  std::string_view name_introducers;  // Go: the declared name follows these, and its type comes last.
  std::string_view function_keyword;  // Go: its "(" opens the receiver, not the parameters.
  bool has_operators = false;
  bool has_member_initializers = false;
  bool has_names_after_type = false;      // "struct { ... } first, second;"
  bool has_brackets_before_name = false;  // "Event[] events"
  bool enums_are_classes = false;
  bool names_type_last = false;  // "impl Show for Point"
};

Syntax syntax_of(Language language) {
  switch (language) {
    case Language::c:
      return {.type_keywords = "struct union enum", .has_names_after_type = true};
    case Language::java:
      return {
          .type_keywords = "class enum interface record", .has_brackets_before_name = true, .enums_are_classes = true};
    case Language::rust:
      return {.type_keywords = "struct enum union impl trait", .scope_keyword = "mod", .names_type_last = true};
    case Language::go:
      return {.type_keywords = "struct",
              .line_starters = "func type var const import",
              .name_introducers = "type var const",
              .function_keyword = "func"};
    default:
      return {.type_keywords = "struct union enum class",
              .scope_keyword = "namespace",
              .has_operators = true,
              .has_member_initializers = true,
              .has_names_after_type = true};
  }
}

// Walks over the tokens that lie outside all brackets. In "int Box::get(int n) const -> int { ... }" it meets the
// function's name, then the trailer, and then decides at the "{" what kind of statement this is.
class StatementReader {
 public:
  StatementReader(const Code& code, std::size_t begin, std::size_t limit, Language language)
      : code_(code), begin_(begin), limit_(limit), syntax_(syntax_of(language)) {}

  Statement read() {
    bool is_per_object = true;
    std::size_t at = begin_;
    for (; at < limit_ && !code_[at].is(";") && !starts_next_statement(at); at = last_of_group(at) + 1) {
      if (opens_body(at) && read_body(at)) return std::move(statement_);
      part_ = part_after(code_[at]);
      if (part_ == Part::initializer) continue;
      if (is_one_of(code_[at].text, "static typedef using friend")) is_per_object = false;
      note_keyword(at);
      const bool is_annotation_or_type = at > begin_ && is_one_of(code_[at - 1].text, "@ :");
      if (part_ == Part::declarator && !is_annotation_or_type) note_name(at);
    }
    statement_.end = at < limit_ && code_[at].is(";") ? at + 1 : std::min(at, limit_);
    if (statement_.kind == Kind::declaration && function_name_ && statement_.names.empty()) {
      if (!has_constructor_arguments(*function_name_)) statement_.kind = Kind::prototype;
      statement_.names = {code_[*function_name_].text};
    }
    statement_.takes_space = statement_.kind == Kind::declaration && is_per_object;
    return std::move(statement_);
  }

 private:
  using Kind = Statement::Kind;
  enum class Part {
    declarator,           // The only part that declares names.
    initializer,          // From "=" to the next ",".
    trailer,              // Base classes, a return type, "throws", "where".
    member_initializers,  // Of a constructor.
  };

  Part part_after(const Token& token) const {
    if (part_ == Part::initializer) return token.is(",") ? Part::declarator : part_;
    if (part_ == Part::declarator && token.is("=") && !function_name_) return Part::initializer;
    if (token.is(":") && function_name_ && syntax_.has_member_initializers) return Part::member_initializers;
    const bool starts_trailer = is_one_of(token.text, ": -> extends implements throws requires where");
    return part_ == Part::declarator && starts_trailer && (function_name_ || type_keyword_) ? Part::trailer : part_;
  }

  bool starts_next_statement(std::size_t at) const {
    return at > begin_ && code_[at].line > code_[at - 1].line && is_one_of(code_[at].text, syntax_.line_starters);
  }

  // The last token of the brackets, template arguments or operator's name that start here.
  std::size_t last_of_group(std::size_t at) const {
    if (is_operator(at)) {
      std::size_t last = at + 1;
      while (last + 1 < limit_ && !code_[last + 1].is("(") && !code_[last + 1].is(";")) ++last;
      return last;
    }
    const bool may_open_arguments = code_[at - 1].is_word() && code_[at].is("<");
    return may_open_arguments ? code_.closing_angle(at) : code_.closing(at);
  }

  bool is_operator(std::size_t at) const { return syntax_.has_operators && code_[at].is("operator"); }

  bool is_type_keyword(std::size_t at) const {
    const bool is_plain_name = code_[at].is("record") && !code_[at + 1].is_identifier();
    return !is_plain_name && is_one_of(code_[at].text, syntax_.type_keywords);
  }

  void note_keyword(std::size_t at) {
    if (is_one_of(code_[at].text, syntax_.scope_keyword)) scope_keyword_ = at;
    if (is_type_keyword(at) && !type_keyword_) {
      type_keyword_ = at;
      function_name_.reset();  // It was a macro without a semicolon.
    }
  }

  void note_name(std::size_t at) {
    const Token& token = code_[at];
    if (is_operator(at)) function_name_ = at;
    const bool is_function_pointer =
        token.is("(") && code_[at + 1].is("*") && code_[at + 2].is_identifier() && code_[at + 3].is(")");
    if (is_function_pointer) statement_.names.push_back(code_[at + 2].text);
    if (!token.is_identifier() || is_element_type(at)) return;

    const Token& next = code_[code_[at + 1].is("<") ? code_.closing_angle(at + 1) + 1 : at + 1];
    // Macros such as EXPORT(int) and LOCKS(mutex) stand on either side of a function's name.
    const bool has_real_function_name = function_name_ && !is_upper_case(code_[*function_name_].text);
    if (next.is("(") && token.text != syntax_.function_keyword) {
      if (!has_real_function_name || !is_upper_case(token.text)) function_name_ = at;
    } else if (!has_real_function_name && is_declared(at, next)) {
      statement_.names.push_back(token.text);
      if (type_keyword_) function_name_.reset();
    }
  }

  // Whether an identifier without parameters is what the statement declares, and not a type or a macro.
  bool is_declared(std::size_t at, const Token& next) const {
    if (scope_keyword_) return at != *scope_keyword_;
    return is_one_of(next.text, "= ; , [ { : final extends implements for") ||
           is_one_of(code_[at - 1].text, syntax_.name_introducers) || (is_type_keyword(at - 1) && next.is("<"));
  }

  // "Event" in "Event[] events".
  bool is_element_type(std::size_t at) const {
    std::size_t after = at + 1;
    while (code_[after].is("[") && code_[after + 1].is("]")) after += 2;
    return syntax_.has_brackets_before_name && after > at + 1 && code_[after].is_identifier();
  }

  // "Table table(100);" and "Table table(kSize);" declare variables, not functions.
  bool has_constructor_arguments(std::size_t name) const {
    const Token& first = code_[name + 2];
    const bool is_constant =
        is_upper_case(first.text) || (first.text.starts_with('k') && first.text.size() > 1 &&
                                      std::isupper(static_cast<unsigned char>(first.text[1])) != 0);
    return first.kind == Token::Kind::literal ||
           (first.is_word() && is_constant && is_one_of(code_[name + 3].text, ") , +"));
  }

  // "Box::~Box" or "Box::operator<", without template arguments.
  std::string qualified_name(std::size_t at) const {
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

  // False for the braces of a value, as in "x = {1}" and "Box() : x{1}".
  bool opens_body(std::size_t at) const {
    if (!code_[at].is("{") || part_ == Part::initializer || statement_.kind != Kind::declaration) return false;
    return part_ != Part::member_initializers || !(code_[at - 1].is_word() || code_[at - 1].is(">"));
  }

  // Decides the statement's kind. True when it ends with this pair of braces.
  bool read_body(std::size_t open) {
    const std::size_t close = code_.closing(open);
    statement_.body = open;
    statement_.end = std::min(close + 1, limit_);
    if (scope_keyword_ || (code_[open - 2].is("extern") && code_[open - 1].kind == Token::Kind::literal)) {
      statement_.kind = Kind::scope;
      return true;
    }
    if (function_name_) statement_.names = {code_[*function_name_].text};
    // A Java record has parameters too.
    if (function_name_ && !(type_keyword_ && code_[*type_keyword_].is("record"))) {
      statement_.kind = Kind::function;
      statement_.function_name = qualified_name(*function_name_);
      return true;
    }
    if (!type_keyword_) return !is_one_of(code_[close + 1].text, "; ,");  // Java's "static { }" has no semicolon.
    if (syntax_.names_type_last && statement_.names.size() > 1) statement_.names = {statement_.names.back()};
    statement_.kind = code_[*type_keyword_].is("enum") && !syntax_.enums_are_classes ? Kind::enumeration : Kind::type;
    part_ = Part::declarator;
    return !syntax_.has_names_after_type;
  }

  const Code& code_;
  std::size_t begin_;
  std::size_t limit_;
  Syntax syntax_;
  Statement statement_;
  Part part_ = Part::declarator;
  // Where these were met.
  std::optional<std::size_t> function_name_;
  std::optional<std::size_t> type_keyword_;
  std::optional<std::size_t> scope_keyword_;
};

}  // namespace

Statement read_statement(const Code& code, std::size_t begin, std::size_t limit, Language language) {
  return StatementReader(code, begin, limit, language).read();
}

}  // namespace whyslow::changes
