#include "workflows/diagnose/explain/suspects.h"

#include <algorithm>

namespace whyslow::explain {
namespace {

// The part of the change that a function holds. Its own code counts as much as all its callees, or `main` would lead.
double part_held_by(const Breakdown& breakdown, FunctionId function) {
  // Recursion through other functions counts a cost again at each level.
  const double with_callees = std::min(change_in(breakdown.calls.of(function)) / breakdown.change, 1.0);
  return (with_callees + change_in(breakdown.calls.own(function)) / breakdown.change) / 2;
}

double cost_on(const changes::Lines& edited, const Breakdown::LineCosts& costs) {
  double sum = 0;
  for (const auto& [place, cost] : costs) {
    const auto [file, line] = place;
    if (line >= edited.first && line < edited.first + edited.count && same_file(file, edited.file)) sum += cost;
  }
  return sum;
}

}  // namespace

std::vector<Suspect> weigh_suspects(const Breakdown& breakdown) {
  const changes::Changes& changes = breakdown.functions.changes();
  std::vector<Suspect> suspects(changes.edits.size());
  for (const auto& [function, change] : breakdown.functions.all()) {
    if (larger_of(breakdown.calls.of(function)) == 0) continue;
    const double part = part_held_by(breakdown, function);
    for (const auto* edits : {&change.edits, &change.uses}) {
      for (const size_t edit : *edits) suspects[edit].nearby = std::max(suspects[edit].nearby, part);
    }
    if (change.edits.empty()) continue;
    const auto lines = breakdown.line_costs(function);
    for (const size_t edit : change.edits) {
      const changes::Edit& made = changes.edits[edit];
      suspects[edit].on_own_lines +=
          (cost_on(made.head, lines[kHead]) - cost_on(made.base, lines[kBase])) / breakdown.change;
    }
  }
  for (size_t edit = 0; edit < suspects.size(); ++edit) {
    // Other flags reach every function.
    if (changes.edits[edit].build_file && !changes.edits[edit].cosmetic && !changes.flags.empty())
      suspects[edit].nearby = 1;
  }
  return suspects;
}

FunctionId function_of_edit(const Breakdown& breakdown, size_t edit) {
  FunctionId user = FunctionId::none;
  const auto rank = [&](FunctionId function) {
    return std::pair(!breakdown.tree().is_entry(function), part_held_by(breakdown, function));
  };
  for (const auto& [function, change] : breakdown.functions.all()) {
    if (std::ranges::count(change.edits, edit) > 0) return function;
    if (std::ranges::count(change.uses, edit) > 0 && rank(function) > rank(user)) user = function;
  }
  return breakdown.tree().is_entry(user) ? FunctionId::none : user;
}

}  // namespace whyslow::explain
