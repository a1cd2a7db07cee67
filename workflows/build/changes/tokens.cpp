#include "workflows/build/changes/tokens.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <unordered_set>
#include <utility>

#include "support/text.h"

namespace whyslow::changes {
namespace {

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

// An unclosed quote ends with its line, as in the text of an #error.
std::size_t quoted_length(std::string_view text, bool spans_lines) {
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == text[0]) return at + 1;
    if (text[at] == '\n' && !spans_lines) return at;
    if (text[at] == '\\') at += text.substr(at + 1).starts_with("\r\n") ? 2 : 1;
  }
  return text.size();
}

// 0 unless a raw string starts here. `word` is the word at the start of `text`.
std::size_t raw_string_length(std::string_view text, std::string_view word, Language language) {
  const std::string_view rest = text.substr(word.size());
  if (language == Language::cpp && rest.starts_with('"') && is_one_of(word, "R LR uR UR u8R")) {
    const std::size_t open = rest.substr(0, 18).find('(');
    if (open != std::string_view::npos) {
      return word.size() + length_through(rest, ')' + std::string(rest.substr(1, open - 1)) + '"', open);
    }
  }
  if (language == Language::rust && is_one_of(word, "r br")) {
    const std::size_t hashes = rest.find_first_not_of('#');
    if (hashes != std::string_view::npos && rest[hashes] == '"') {
      return word.size() + length_through(rest, '"' + std::string(hashes, '#'), hashes + 1);
    }
  }
  return 0;
}

// 0 unless a regular expression of JavaScript starts here. After a value, a slash divides.
std::size_t pattern_length(std::string_view text, const Token& before) {
  const bool follows_value =
      before.kind == Token::Kind::sign ? is_one_of(before.text, ") ] } <") : !before.is("return");
  if (text[0] != '/' || follows_value) return 0;
  bool in_class = false;
  for (std::size_t at = 1; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == '/' && !in_class) return at + 1;
    in_class = text[at] == '[' || (in_class && text[at] != ']');
    if (text[at] == '\\') ++at;
  }
  return 0;
}

// 0 unless a string or pattern starts here that only a script's language has.
std::size_t script_literal_length(std::string_view text, Language language, const Token& before) {
  if (language != Language::python) return text[0] == '`' ? quoted_length(text, true) : pattern_length(text, before);
  const std::string_view quotes = text.substr(0, 3);
  if (quotes != R"(""")" && quotes != "'''") return 0;
  for (std::size_t at = 3; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text.substr(at).starts_with(quotes)) return at + 3;
  }
  return text.size();
}

Token first_token(std::string_view text, Language language, const Token& before) {
  const auto literal = [&](std::size_t length) { return Token{text.substr(0, length), 0, Token::Kind::literal}; };
  if (const std::size_t length = is_script(language) ? script_literal_length(text, language, before) : 0)
    return literal(length);
  if (is_digit(text[0])) {
    std::size_t length = 1;
    while (length < text.size() && (is_word_byte(text[length]) || text[length] == '.' || text[length] == '\'') &&
           !text.substr(length).starts_with("..")) {
      ++length;
    }
    return literal(length);
  }
  if (is_word_byte(text[0])) {
    const std::string_view word = text.substr(0, std::ranges::find_if_not(text, is_word_byte) - text.begin());
    const std::size_t raw = raw_string_length(text, word, language);
    return raw > 0 ? literal(raw) : Token{word, 0, Token::Kind::word};
  }
  if (language == Language::java && text.starts_with(R"(""")")) return literal(length_through(text, R"(""")", 3));
  if (language == Language::go && text[0] == '`') return literal(length_through(text, "`", 1));
  const bool is_lifetime = language == Language::rust && text.size() > 2 && is_word_byte(text[1]) && text[2] != '\'';
  if (text[0] == '"') return literal(quoted_length(text, language == Language::rust));
  if (text[0] == '\'' && !is_lifetime) return literal(quoted_length(text, false));
  return {text.substr(0, text.starts_with("::") || text.starts_with("->") ? 2 : 1)};
}

// The length of the comment, space or line continuation at the start of `text`.
std::size_t blank_length(std::string_view text, Language language) {
  if (text.starts_with(language == Language::python ? "#" : "//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*") && language != Language::python) return length_through(text, "*/", 2);
  if (text.starts_with("\\\n") || text.starts_with("\\\r\n")) return text.find('\n') + 1;
  if (text.starts_with("\xef\xbb\xbf")) return 3;
  return std::isspace(static_cast<unsigned char>(text[0])) != 0 ? 1 : 0;
}

class BracketBalance {
 public:
  void see_directive(std::string_view name) {
    if (name.starts_with("if")) conditions_.push_back({depth_, is_muted()});
    if (conditions_.empty()) return;
    if (name.starts_with("el")) conditions_.back().muted |= depth_ != conditions_.back().depth;
    if (name == "endif") conditions_.pop_back();
  }

  void see_code(Token& token) {
    if (token.kind != Token::Kind::sign || !contains("(){}", token.text)) return;
    if (is_muted()) {
      token.kind = Token::Kind::literal;
    } else {
      depth_ += contains("({", token.text) ? 1 : -1;
    }
  }

 private:
  struct Condition {
    int depth;
    bool muted;
  };
  bool is_muted() const { return !conditions_.empty() && conditions_.back().muted; }

  int depth_ = 0;
  std::vector<Condition> conditions_;
};

}  // namespace

bool is_word_byte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || byte == '$' || (byte & 0x80) != 0;
}

bool is_upper_case(std::string_view word) {
  return word.size() > 1 && std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
}

Language language_of(std::string_view path) {
  if (path.ends_with(".in")) path.remove_suffix(3);
  const std::string_view extension = path.substr(path.rfind('.') + 1);
  if (extension == "c") return Language::c;
  if (is_one_of(extension, "h H C cc cpp CPP cxx c++ hh hpp hxx h++ inl ipp tpp tcc inc def cppm ixx cu cuh")) {
    return Language::cpp;
  }
  if (extension == "java") return Language::java;
  if (is_one_of(extension, "py pyi pyx")) return Language::python;
  if (is_one_of(extension, "js mjs cjs")) return Language::javascript;
  if (is_one_of(extension, "ts mts cts")) return Language::typescript;
  if (extension == "rs") return Language::rust;
  return extension == "go" ? Language::go : Language::other;
}

bool Token::is_identifier() const {
  static const auto keywords = [] {
    const auto words = split(
        "alignas alignof asm auto bool boolean break case catch char class const consteval constexpr constinit "
        "const_cast continue decltype default define delete do double dynamic_cast else enum explicit extends extern "
        "false final float for friend goto if implements inline instanceof int long mutable namespace new noexcept "
        "null nullptr operator override private protected public register reinterpret_cast requires return short "
        "signed sizeof static static_assert static_cast struct switch synchronized template this thread_local throw "
        "throws true try typedef typename union unsigned using virtual void volatile while __attribute__ __declspec");
    return std::unordered_set<std::string_view>(words.begin(), words.end());
  }();
  return is_word() && !keywords.contains(text);
}

TokenizedSource tokenize(std::string_view text, Language language) {
  const bool has_preprocessor = language == Language::c || language == Language::cpp;
  TokenizedSource source;
  source.code.reserve(text.size() / 2);  // Room that stays untouched costs less than growing does.
  BracketBalance balance;
  bool in_directive = false;
  bool at_line_start = true;
  const char* line_start = text.data() + (text.starts_with("\xef\xbb\xbf") ? 3 : 0);
  int open_brackets = 0;  // Of Python, where a line goes on until they close.
  for (int line = 1; !text.empty();) {
    std::size_t length = blank_length(text, language);
    if (text[0] == '\n') {
      in_directive = false;
      at_line_start = true;
      line_start = text.data() + 1;
    } else if (length == 0) {
      Token token = first_token(text, language, source.code.empty() ? Token{} : source.code.back());
      token.line = line;
      length = token.text.size();
      if (language == Language::python) {
        if (at_line_start && open_brackets <= 0)
          source.code.push_back({{line_start, text.data()}, line, Token::Kind::literal});
        if (token.kind == Token::Kind::sign) open_brackets += contains("([{", token.text) - contains(")]}", token.text);
      }
      if (std::exchange(at_line_start, false) && has_preprocessor && token.is("#")) {
        in_directive = true;
        source.directives.emplace_back();
      }
      if (!in_directive) balance.see_code(token);
      if (in_directive && source.directives.back().size() == 1) balance.see_directive(token.text);
      (in_directive ? source.directives.back() : source.code).push_back(token);
    }
    line += std::ranges::count(text.substr(0, length), '\n');
    text.remove_prefix(length);
  }
  return source;
}

}  // namespace whyslow::changes
