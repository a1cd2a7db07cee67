#include "workflows/build/changes/script_outline.h"

#include "workflows/build/changes/statement.h"

namespace whyslow::changes {
namespace {

// A class or function. Its tokens are those up to `end`, but for those of the definitions inside it.
struct Definition {
  std::string_view name;
  bool is_class = false;
  std::size_t end = 0;
};

class ScriptOutliner {
 public:
  ScriptOutliner(const SourceFile& file, Tokens tokens, std::deque<Item>& items)
      : file_(file), code_(std::move(tokens)), items_(items), is_python_(file.language() == Language::python) {}

  void read_file() {
    Item* statement = nullptr;
    std::size_t in_brackets_until = 0;
    for (std::size_t at = 0; at < code_.size(); ++at) {
      while (!open_.empty() && open_.back().definition.end <= at) open_.pop_back();
      if (open_.size() < kDeepestDefinition) open_definition_at(at);
      Item* item = open_.empty() ? nullptr : open_.back().function;
      if (item == nullptr) {
        const bool starts_line = at == 0 || code_[at].line > code_[at - 1].line;
        if (statement == nullptr || (starts_line && at > in_brackets_until)) statement = &add_statement(at);
        if (!code_[at].is("{") || is_python_) in_brackets_until = std::max(in_brackets_until, code_.closing(at));
        item = statement;
      } else {
        statement = nullptr;
      }
      item->tokens.push_back(code_[at]);
      item->last_line = code_[at].line;
    }
  }

 private:
  static constexpr std::size_t kDeepestDefinition = 64;
  struct Open {
    Definition definition;
    std::string qualified_name;
    Item* function;  // That gets its tokens. A class has none of its own.
  };

  Item& add_item(std::size_t at) {
    Item& item = items_.emplace_back(Item{.file = &file_, .first_line = code_[at].line});
    if (!open_.empty() && open_.back().definition.is_class) item.classes = {open_.back().definition.name};
    return item;
  }

  Item& add_statement(std::size_t at) {
    Item& item = add_item(at);
    at = after_modifiers(at);
    if (code_[at].is_word() && is_one_of(code_[at + 1].text, "= :")) item.names = {code_[at].text};
    item.name = item.own_name();
    return item;
  }

  void open_definition_at(std::size_t at) {
    const auto found = is_python_ ? python_definition_at(at) : javascript_definition_at(after_modifiers(at));
    if (!found) return;
    const Open* outer = open_.empty() ? nullptr : &open_.back();
    // In `name = function other() {}` there is one function.
    if (outer != nullptr && !is_python_ && outer->definition.end == found->end) return;
    std::string name(found->name);
    if (outer != nullptr && is_python_) name.insert(0, outer->qualified_name + '.');
    if (outer != nullptr && name == "constructor") name = outer->qualified_name;
    Item* function = outer != nullptr ? outer->function : nullptr;
    if (!found->is_class) {
      function = &add_item(at);
      function->kind = Item::Kind::function;
      function->name = name;
      function->names = {found->name};
    }
    open_.push_back({*found, std::move(name), function});
  }

  bool is_indentation(std::size_t at) const { return at < code_.size() && code_[at].is_indentation(); }

  std::size_t after_modifiers(std::size_t at) const {
    while (is_indentation(at) ||
           (is_one_of(code_[at].text, "export default const let var static async") && code_[at + 1].is_word()))
      ++at;
    return at;
  }

  std::optional<Definition> python_definition_at(std::size_t at) const {
    const std::size_t keyword = at + (code_[at + 1].is("async") ? 2 : 1);
    if (!is_indentation(at) || !(code_[keyword].is("def") || code_[keyword].is("class"))) return std::nullopt;
    std::size_t end = keyword;
    while (end < code_.size() && !(is_indentation(end) && code_[end].text.size() <= code_[at].text.size())) ++end;
    return Definition{code_[keyword + 1].text, code_[keyword].is("class"), end};
  }

  // Where the function ends whose parameters start here, if they are followed by a body.
  std::optional<std::size_t> end_of_function(std::size_t parameters, bool is_arrow) const {
    constexpr int kLongestType = 16;
    if (!code_[parameters].is("(") && !(is_arrow && code_[parameters].is_word())) return std::nullopt;
    std::size_t body = code_.closing(parameters) + 1;
    if (code_[body].is(":") && code_[parameters].is("(") && file_.language() == Language::typescript) {
      for (int step = 0; step < kLongestType && !is_one_of(code_[body].text, "{ = ; ,"); ++step)
        body = code_.closing(code_.closing_angle(body)) + 1;
    }
    if (!is_arrow) return code_[body].is("{") ? std::optional(code_.closing(body) + 1) : std::nullopt;
    if (!code_[body].is("=") || !code_[body + 1].is(">")) return std::nullopt;
    // An expression goes on to the end of its line, with the brackets that open there.
    std::size_t end = code_.closing(body + 2) + 1;
    while (end < code_.size() && code_[end].line == code_[end - 1].line && !is_one_of(code_[end].text, "; , ) } ]"))
      end = code_.closing(end) + 1;
    return end;
  }

  std::optional<Definition> javascript_definition_at(std::size_t at) const {
    const Token& word = code_[at];
    if (!word.is_word()) return std::nullopt;
    if (word.is("class") && code_[at + 1].is_word()) {
      std::size_t body = at;
      while (body < code_.size() && !code_[body].is("{") && !code_[body].is(";")) body = code_.closing(body) + 1;
      return Definition{code_[at + 1].text, true, code_.closing(body) + 1};
    }
    std::string_view name = word.text;
    std::size_t next = at + 1;
    const bool is_assigned = code_[next].is("=") || code_[next].is(":");
    if (is_assigned) next += code_[next + 1].is("async") ? 2 : 1;
    const bool has_keyword = word.is("function") || (is_assigned && code_[next].is("function"));
    if (has_keyword) {
      next += is_assigned ? 1 : 0;
      next += code_[next].is("*") ? 1 : 0;
      if (code_[next].is_word()) name = code_[next++].text;
    }
    if (is_one_of(name, "function if for while switch catch with await async")) return std::nullopt;
    if (code_[next].is("<")) next = code_.closing_angle(next) + 1;
    const auto end = end_of_function(next, is_assigned && !has_keyword);
    return end ? std::optional(Definition{name, false, *end}) : std::nullopt;
  }

  const SourceFile& file_;
  Code code_;
  std::deque<Item>& items_;
  bool is_python_;
  std::vector<Open> open_;
};

}  // namespace

void outline_script(const SourceFile& file, Tokens tokens, std::deque<Item>& items) {
  ScriptOutliner(file, std::move(tokens), items).read_file();
}

}  // namespace whyslow::changes
