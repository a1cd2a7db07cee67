#include "workflows/diagnose/explain/function_changes.h"

#include <algorithm>
#include <set>

#include "support/lists.h"
#include "workflows/diagnose/explain/plain_name.h"

namespace whyslow::explain {
namespace {

using changes::CodeChange;
using changes::SourceChange;

// False for a file-local function that only shares its name with a profiled one.
bool describes(const changes::Function& changed, const Function& profiled) {
  if (profiled.files.empty() || changed.latest().file.empty()) return true;
  return std::ranges::any_of(profiled.files, [&](const std::string& file) {
    return (changed.base && same_file(file, changed.base->file)) ||
           (changed.head && same_file(file, changed.head->file));
  });
}

void add_change(FunctionChange& change, const changes::Function& changed, bool knows_source) {
  const bool is_same = changed.code == CodeChange::identical || changed.code == CodeChange::moved;
  const bool was_edited = changed.source == SourceChange::edited || changed.source == SourceChange::added ||
                          changed.source == SourceChange::removed;
  change.code_is_same = is_same && (change.code_is_same || !change.listed);
  change.listed = true;
  change.code_differs |= changed.code == CodeChange::differs;
  change.moved |= changed.code == CodeChange::moved;
  change.edited |= knows_source ? was_edited : changed.code == CodeChange::differs;
  change.exists[kBase] |= changed.base.has_value();
  change.exists[kHead] |= changed.head.has_value();
  add_each_once(change.edits, changed.edits);
  add_each_once(change.uses, changed.uses);
  const changes::Definition& definition = changed.latest();
  const bool is_lambda = definition.name.find("{lambda") != std::string::npos;
  if (change.definition == nullptr || (was_edited && changed.head && !is_lambda)) change.definition = &definition;
}

}  // namespace

FunctionChanges::FunctionChanges(const changes::Changes& changes, CallTree& tree,
                                 const std::map<std::string, std::string>& renames)
    : changes_(changes) {
  for (const changes::Function& changed : changes.functions) {
    std::string name = plain_name(changed.latest().name);
    if (const auto renamed = renames.find(name); !changed.head && renamed != renames.end()) name = renamed->second;
    const FunctionId id = tree.function_named(name);
    if (describes(changed, tree.function(id))) add_change(functions_[id], changed, changes.knows_source);
  }
}

const FunctionChange& FunctionChanges::of(FunctionId function) const {
  const auto found = functions_.find(function);
  return found == functions_.end() ? unlisted_ : found->second;
}

Changed FunctionChanges::changed(FunctionId function) const {
  const FunctionChange& change = of(function);
  if (changes_.knows_source && change.edited) return Changed::source;
  if (change.code_differs) return Changed::code;
  if (change.code_is_same) return Changed::no;
  if (!change.uses.empty() || !changes_.flags.empty()) return Changed::code;
  return changes_.knows_source && change.listed ? Changed::no : Changed::unknown;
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

bool same_file(std::string_view one, std::string_view other) {
  if (one.size() < other.size()) std::swap(one, other);
  return one == other || (!other.empty() && one.ends_with(other) && one[one.size() - other.size() - 1] == '/');
}

}  // namespace whyslow::explain
