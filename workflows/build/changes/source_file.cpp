#include "workflows/build/changes/source_file.h"

#include <algorithm>
#include <utility>

#include "collectors/symbols/names.h"
#include "support/text.h"
#include "workflows/build/changes/script_outline.h"
#include "workflows/build/changes/statement.h"

namespace whyslow::changes {
namespace {

constexpr int kDeepestScope = 64;

class Outliner {
 public:
  Outliner(const SourceFile& file, Tokens code, std::deque<Item>& items)
      : file_(file), code_(std::move(code)), items_(items) {}

  void read_file() { read_scope(0, code_.size(), {}); }

 private:
  struct Scope {
    std::string prefix;
    std::vector<std::string_view> classes;
    int depth = 0;
  };

  bool is_java() const { return file_.language() == Language::java; }

  void read_scope(std::size_t at, std::size_t limit, Scope scope) {
    std::string_view previous_field;
    while (at < limit) {
      if (code_[at].is(";") || code_[at].is("}")) {
        ++at;
      } else if (is_one_of(code_[at].text, "public private protected") && code_[at + 1].is(":")) {
        at += 2;
      } else if (is_java() && code_[at].is("package")) {
        while (++at < limit && !code_[at].is(";")) scope.prefix += code_[at].text;
        scope.prefix += '.';
      } else {
        const Statement statement = read_statement(code_, at, limit, file_.language());
        add_statement(statement, at, scope, previous_field);
        at = std::max(statement.end, at + 1);
      }
    }
  }

  void add_statement(const Statement& statement, std::size_t begin, const Scope& scope, std::string_view& last_field) {
    using Kind = Statement::Kind;
    const bool may_descend = scope.depth < kDeepestScope;
    const std::size_t close = code_.closing(statement.body);
    Scope inner{scope.prefix, scope.classes, scope.depth + 1};
    if (statement.kind == Kind::scope && may_descend) {
      for (const std::string_view name : statement.names) inner.prefix.append(name).append("::");
      return read_scope(statement.body + 1, close, inner);
    }

    Item& item = add_item(begin, statement.end - 1);
    item.names = statement.names;
    item.classes = scope.classes;
    item.name = scope.prefix + std::string(item.own_name());
    if ((statement.kind == Kind::type || statement.kind == Kind::enumeration) && may_descend) {
      if (!statement.names.empty()) inner.prefix = item.name + (is_java() ? "$" : "::");
      inner.classes = statement.names.empty() ? scope.classes : statement.names;
      take_tokens(item, begin, statement.body, 0);
      take_tokens(item, close + 1, statement.end, 0);
      if (statement.kind == Kind::enumeration) return add_enumerators(statement.body + 1, close, inner);
      return read_scope(statement.body + 1, close, inner);
    }
    if (statement.kind == Kind::prototype) item.kind = Item::Kind::prototype;
    if (statement.kind == Kind::function) name_function(item, statement.function_name, scope);
    item.is_field = statement.takes_space && !scope.classes.empty();
    if (item.is_field) item.previous_field = std::exchange(last_field, item.own_name());
    take_tokens(item, begin, statement.end, 0);
  }

  // Each stands alone: a new one does not change the users of the others.
  void add_enumerators(std::size_t at, std::size_t limit, const Scope& scope) {
    for (; at < limit; ++at) {
      const std::size_t first = at;
      while (at < limit && !code_[at].is(",")) at = code_.closing(at) + 1;
      if (at == first) continue;
      Item& item = add_item(first, at - 1);
      item.names = {code_[first].text};
      item.name = scope.prefix + std::string(item.own_name());
      take_tokens(item, first, at, 0);
    }
  }

  void name_function(Item& item, const std::string& written, const Scope& scope) const {
    item.kind = Item::Kind::function;
    item.name = scope.prefix + written;
    if (is_java() && !scope.classes.empty()) {
      item.name = scope.prefix.substr(0, scope.prefix.size() - 1) + '.' +
                  (written == scope.classes.front() ? "<init>" : written);
    }
  }

  Item& add_item(std::size_t first, std::size_t last) {
    return items_.emplace_back(Item{.file = &file_, .first_line = code_[first].line, .last_line = code_[last].line});
  }

  void take_tokens(Item& item, std::size_t at, std::size_t end, int depth) {
    if (depth == 0 && at < end) item.tokens.reserve(item.tokens.size() + end - at);
    for (; at < end; ++at) {
      item.tokens.push_back(code_[at]);
      if (!code_[at].is("[") || file_.language() != Language::cpp || depth >= kDeepestScope) continue;
      const auto last = code_.end_of_lambda(at);
      if (!last || *last >= end) continue;
      Item& lambda = add_item(at, *last);
      lambda.kind = Item::Kind::lambda;
      lambda.name = item.name + "::" + std::string(symbols::kLambda);
      lambda.classes = item.classes;
      take_tokens(lambda, at + 1, *last + 1, depth + 1);
      at = *last;
    }
  }

  const SourceFile& file_;
  Code code_;
  std::deque<Item>& items_;
};

// A macro is an item. Other directives are part of the function around them, if there is one.
void add_directives(const SourceFile& file, std::vector<Tokens> directives, std::deque<Item>& items) {
  std::vector<Item*> function_at(file.line_count() + 2);
  for (Item& item : items) {
    if (item.is_function()) std::fill(&function_at[item.first_line], &function_at[item.last_line + 1], &item);
  }
  for (Tokens& tokens : directives) {
    if (tokens.size() > 2 && tokens[1].is("include") && tokens[2].is("<")) continue;
    const bool defines = tokens.size() > 2 && (tokens[1].is("define") || tokens[1].is("undef"));
    if (Item* around = function_at[tokens[0].line]; around != nullptr && !defines) {
      const auto place = std::ranges::upper_bound(around->tokens, tokens[0].line, {}, &Token::line);
      around->tokens.insert(place, tokens.begin(), tokens.end());
      continue;
    }
    Item& item = items.emplace_back(Item{.file = &file, .first_line = tokens[0].line, .last_line = tokens.back().line});
    if (defines) item.names = {tokens[2].text};
    item.name = item.own_name();
    item.tokens = std::move(tokens);
  }
}

}  // namespace

std::vector<std::string> Item::identifiers() const {
  std::vector<std::string_view> words = classes;
  for (const Token& token : tokens) {
    if (token.is_identifier()) words.push_back(token.text);
  }
  std::ranges::sort(words);
  return {words.begin(), std::unique(words.begin(), words.end())};
}

SourceFile::SourceFile(std::string path, std::string text)
    : path_(std::move(path)), text_(std::move(text)), language_(language_of(path_)) {
  for (std::string_view rest = text_; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    lines_.push_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
  }
  if (!lines_.empty() && lines_[0].starts_with("\xef\xbb\xbf")) lines_[0].remove_prefix(3);
  items_by_line_.resize(language_ == Language::other ? 1 : lines_.size() + 1);
  if (language_ == Language::other) return;

  TokenizedSource source = tokenize(text_, language_);
  if (is_script(language_)) {
    outline_script(*this, std::move(source.code), items_);
  } else {
    Outliner(*this, std::move(source.code), items_).read_file();
  }
  add_directives(*this, std::move(source.directives), items_);
  for (const Item& item : items_) {
    for (const Token& token : item.tokens) {
      const int last_line = token.line + std::ranges::count(token.text, '\n');
      for (int line = token.line; line <= std::min(last_line, line_count()); ++line) {
        auto& on_line = items_by_line_[line];
        if (on_line.empty() || on_line.back() != &item) on_line.push_back(&item);
      }
    }
  }
}

const std::vector<const Item*>& SourceFile::items_on(int line) const {
  return items_by_line_[line > 0 && line < std::ssize(items_by_line_) ? line : 0];
}

}  // namespace whyslow::changes
