#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/finding.h"
#include "workflows/build/changes/changes.h"
#include "workflows/diagnose/explain/user_calls.h"

namespace whyslow::explain {

// What happened to one function of a CallTree, which covers its lambdas, overloads and template instances.
struct FunctionChange {
  bool listed = false;  // Changes has something to say about it.
  bool edited = false;  // Beyond cosmetics. Where the sources are unknown: its machine code differs.
  BothSides<bool> exists{};
  bool code_differs = false;
  bool code_is_same = false;  // Neither flag is set for a function that exists only inlined into changed code.
  bool moved = false;         // The same code at another address.
  std::vector<size_t> edits;  // Those inside it, as indices into Changes::edits.
  std::vector<size_t> uses;   // Those of declarations that it mentions.
  const changes::Definition* definition = nullptr;

  bool one_sided() const { return listed && exists[kBase] != exists[kHead]; }
};

class FunctionChanges {
 public:
  // Adds the changed functions that no sample saw to the tree.
  FunctionChanges(const changes::Changes& changes, CallTree& tree, const std::map<std::string, std::string>& renames);

  const changes::Changes& changes() const { return changes_; }
  const std::map<FunctionId, FunctionChange>& all() const { return functions_; }
  const FunctionChange& of(FunctionId function) const;
  Changed changed(FunctionId function) const;

 private:
  const changes::Changes& changes_;
  std::map<FunctionId, FunctionChange> functions_;
  FunctionChange unlisted_;
};

// By plain name, from the base to the head.
std::map<std::string, std::string> renames_in(const changes::Changes& changes);

// Whether one path ends with the other, as a JVM gives only the last part.
bool same_file(std::string_view one, std::string_view other);

}  // namespace whyslow::explain
