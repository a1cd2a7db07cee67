#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "workflows/changes/changes.h"
#include "workflows/explain/call_tree.h"
#include "workflows/run_folder/finding.h"

namespace whyslow::explain {

// What happened to one function of a CallTree, which covers its lambdas, overloads and template instances.
struct History {
  bool listed = false;  // Changes has something to say about it.
  bool edited = false;  // Beyond cosmetics. Where the sources are unknown: its machine code differs.
  BothSides<bool> exists{};
  bool code_differs = false;
  bool code_is_same = false;  // Neither flag is set for a function that exists only inlined into changed code.
  bool moved = false;         // The same code at another address.
  std::vector<size_t> edits;  // Indices into Changes::edits.
  std::vector<size_t> uses;
  std::vector<FunctionId> callers;
  std::set<std::string, std::less<>> identifiers;
  const changes::Definition* definition = nullptr;

  bool one_sided() const { return listed && exists[kBase] != exists[kHead]; }
};

class Histories {
 public:
  // Adds the changed functions that no sample saw to the tree.
  Histories(const changes::Changes& changes, CallTree& tree, const std::map<std::string, std::string>& renames);

  const changes::Changes& changes() const { return changes_; }
  const History& of(FunctionId function) const;
  Changed changed(FunctionId function) const;
  // Those that were edited or that use an edited declaration.
  const std::vector<FunctionId>& touched() const { return touched_; }
  // Of the edited declarations that the function uses, the one that it names most directly.
  size_t declaration_used_by(FunctionId function) const;
  // Whether the edited lines of a function name what this declaration changed.
  bool serves_an_edit(size_t declaration) const;
  // Whether the function names what this declaration changed, and not only a type that holds it.
  bool names_directly(FunctionId function, size_t declaration) const;
  // Whether few enough functions mention the name for it to link them.
  bool is_rare(const std::string& identifier) const;

 private:
  const changes::Changes& changes_;
  absl::flat_hash_map<FunctionId, History> histories_;
  std::vector<FunctionId> touched_;
  absl::flat_hash_map<std::string, size_t> mentions_;
  std::set<std::string, std::less<>> named_in_edits_;
  History unlisted_;
};

// By plain name, from the base to the head.
std::map<std::string, std::string> renames_in(const changes::Changes& changes);

// How close a line of one side is to an edit, from 1 for an edited line down. Code after an edit can be steered by it,
// and code before it only through a loop.
double closeness(const changes::Changes& changes, size_t edit, size_t side, std::string_view file, int line);

// Empty where it is not known.
std::string_view line_text(const changes::SourceLines& sources, std::string_view file, int line);

}  // namespace whyslow::explain
