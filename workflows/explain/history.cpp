#include "workflows/explain/history.h"

#include <algorithm>

#include "support/lists.h"
#include "support/text.h"
#include "support/words.h"
#include "workflows/changes/tokens.h"
#include "workflows/explain/user_code.h"

namespace whyslow::explain {
namespace {

using changes::CodeChange;
using changes::SourceChange;

bool same_file(std::string_view one, std::string_view other) {
  if (one.size() < other.size()) std::swap(one, other);
  return one == other || (!other.empty() && one.ends_with(other) && one[one.size() - other.size() - 1] == '/');
}

// False for a file-local function that only shares its name with a profiled one.
bool describes(const changes::Function& changed, const Function& profiled) {
  if (profiled.files.empty() || changed.latest().file.empty()) return true;
  return std::ranges::any_of(profiled.files, [&](const std::string& file) {
    return (changed.base && same_file(file, changed.base->file)) ||
           (changed.head && same_file(file, changed.head->file));
  });
}

// Whether the edit changes the flow of control, or names something that the line names.
bool may_affect(const changes::Edit& edit, std::string_view line) {
  const auto words_of = [](std::string_view text) { return changes::tokenize(text, changes::Language::cpp).code; };
  const auto is_shared = [&](const changes::Token& word) {
    return std::ranges::count(edit.identifiers, word.text) > 0;
  };
  const auto steers = [](const changes::Token& word) {
    return word.is_word() &&
           (is_one_of(word.text, "if else for while do switch case return break continue goto synchronized") ||
            contains(word.text, "lock"));
  };
  return std::ranges::any_of(words_of(line), is_shared) ||
         std::ranges::any_of(split(edit.hunk, "\n"), [&](std::string_view row) {
           return (row.front() == '+' || row.front() == '-') && std::ranges::any_of(words_of(row.substr(1)), steers);
         });
}

// The changed part of a declaration is what it declares on its edited lines.
bool names_changed_part(const std::set<std::string, std::less<>>& names, const changes::Edit& declaration) {
  return std::ranges::any_of(declaration.identifiers, [&](const std::string& name) {
    return names.contains(name) && std::ranges::count(declaration.declares, name) > 0;
  });
}

void add_to_history(History& history, const changes::Function& changed, bool knows_source) {
  const bool is_same = changed.code == CodeChange::identical || changed.code == CodeChange::moved;
  const bool was_edited = changed.source == SourceChange::edited || changed.source == SourceChange::added ||
                          changed.source == SourceChange::removed;
  history.code_is_same = is_same && (history.code_is_same || !history.listed);
  history.listed = true;
  history.code_differs |= changed.code == CodeChange::differs;
  history.moved |= changed.code == CodeChange::moved;
  history.edited |= knows_source ? was_edited : changed.code == CodeChange::differs;
  history.exists[kBase] |= changed.base.has_value();
  history.exists[kHead] |= changed.head.has_value();
  add_each_once(history.edits, changed.edits);
  add_each_once(history.uses, changed.uses);
  const changes::Definition& definition = changed.latest();
  history.identifiers.insert(definition.identifiers.begin(), definition.identifiers.end());
  const bool is_lambda = definition.name.find("{lambda") != std::string::npos;
  if (history.definition == nullptr || (was_edited && changed.head && !is_lambda)) history.definition = &definition;
}

}  // namespace

Histories::Histories(const changes::Changes& changes, CallTree& tree, const std::map<std::string, std::string>& renames)
    : changes_(changes) {
  for (const changes::Function& changed : changes.functions) {
    std::string name = plain_name(changed.latest().name);
    if (const auto renamed = renames.find(name); !changed.head && renamed != renames.end()) name = renamed->second;
    const FunctionId id = tree.function_named(name);
    if (!describes(changed, tree.function(id))) continue;
    History& history = histories_[id];
    add_to_history(history, changed, changes.knows_source);
    for (const std::string& caller : changed.callers)
      history.callers.push_back(tree.function_named(plain_name(caller)));
  }
  for (const auto& [id, history] : histories_) {
    if (history.edited || !history.uses.empty()) touched_.push_back(id);
    for (const std::string& identifier : history.identifiers) ++mentions_[identifier];
  }
  std::ranges::sort(touched_);
  for (const changes::Edit& edit : changes.edits) {
    if (!edit.cosmetic && !edit.function.empty())
      named_in_edits_.insert(edit.identifiers.begin(), edit.identifiers.end());
  }
}

const History& Histories::of(FunctionId function) const {
  const auto found = histories_.find(function);
  return found == histories_.end() ? unlisted_ : found->second;
}

Changed Histories::changed(FunctionId function) const {
  const History& history = of(function);
  if (changes_.knows_source && history.edited) return Changed::source;
  if (history.code_differs) return Changed::code;
  if (history.code_is_same) return Changed::no;
  if (!history.uses.empty() || !changes_.flags.empty()) return Changed::code;
  return changes_.knows_source && history.listed ? Changed::no : Changed::unknown;
}

size_t Histories::declaration_used_by(FunctionId function) const {
  const History& history = of(function);
  return std::ranges::min(history.uses, {}, [&](size_t edit) {
    const std::vector<std::string>& names = changes_.edits[edit].declares;
    const auto named =
        std::ranges::find_if(names, [&](const std::string& name) { return history.identifiers.contains(name); });
    return std::pair(serves_an_edit(edit), named - names.begin());
  });
}

bool Histories::serves_an_edit(size_t declaration) const {
  return names_changed_part(named_in_edits_, changes_.edits[declaration]);
}

bool Histories::names_directly(FunctionId function, size_t declaration) const {
  return names_changed_part(of(function).identifiers, changes_.edits[declaration]);
}

bool Histories::is_rare(const std::string& identifier) const {
  const auto found = mentions_.find(identifier);
  return identifier.size() > 2 && found != mentions_.end() &&
         found->second <= std::max<size_t>(3, histories_.size() / 20);
}

std::map<std::string, std::string> renames_in(const changes::Changes& changes) {
  std::map<std::string, std::string> renames;
  std::set<std::string> kept;
  for (const changes::Function& changed : changes.functions) {
    if (!changed.base || !changed.head) continue;
    std::string before = plain_name(changed.base->name);
    std::string after = plain_name(changed.head->name);
    if (before == after) {
      kept.insert(std::move(before));
    } else {
      renames.emplace(std::move(before), std::move(after));
    }
  }
  // A lambda that moved to another function does not rename the one that it left.
  for (const std::string& name : kept) renames.erase(name);
  return renames;
}

double closeness(const changes::Changes& changes, size_t edit, size_t side, std::string_view file, int line) {
  constexpr double kOnEdit = 1, kBeside = 0.95, kAfter = 0.85, kBefore = 0.7, kUnrelated = 0.7;
  constexpr int kBesideLines = 2;
  const changes::Edit& made = changes.edits[edit];
  const changes::Lines& lines = side == kBase ? made.base : made.head;
  if (line == 0) return kAfter;
  if (!same_file(file, lines.file)) return kBefore;
  const int first = lines.count == 0 ? lines.first + 1 : lines.first;
  const int end = first + lines.count;
  if (line >= first && line < end) return kOnEdit;
  const double by_place = line < first - 1 ? kBefore : line >= end && line < end + kBesideLines ? kBeside : kAfter;
  const auto text = line_text(side == kBase ? changes.base_lines : changes.head_lines, file, line);
  return text.empty() || may_affect(made, text) ? by_place : by_place * kUnrelated;
}

std::string_view line_text(const changes::SourceLines& sources, std::string_view file, int line) {
  const auto lines = sources.find(std::string(file));
  return lines != sources.end() && lines->second.contains(line) ? lines->second.at(line) : std::string_view();
}

}  // namespace whyslow::explain
