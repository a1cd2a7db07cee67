#pragma once

#include <deque>
#include <set>

#include "workflows/build/builder.h"
#include "workflows/diagnose/bisect/commit_search.h"

namespace whyslow::bisect {

CommitId id_of(const revisions::BuiltSide& side);

// Builds the commits of a bisection, and holds few enough of them that each new one can start from an earlier build.
class CommitBuilds {
 public:
  CommitBuilds(const revisions::Builder& builder, const revisions::Sides& ends) : builder_(builder), ends_(ends) {}

  // Named "base" and "head". Empty when one does not build.
  std::optional<std::vector<revisions::BuiltSide>> pair(const CommitId& older, const CommitId& newer);

 private:
  std::optional<revisions::BuiltSide> side(const CommitId& commit, const CommitId& partner);

  const revisions::Builder& builder_;
  const revisions::Sides& ends_;
  std::deque<revisions::BuiltSide> recent_;
  std::set<CommitId> broken_;
};

}  // namespace whyslow::bisect
