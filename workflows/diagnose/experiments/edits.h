#pragma once

#include "model/finding.h"
#include "workflows/build/builder.h"
#include "workflows/diagnose/experiments/hunk_tokens.h"

namespace whyslow::diagnose {

// The hunks between a base and a head with all that is known of them, which the cases share.
struct Edits {
  Edits(revisions::BuiltSide from, revisions::BuiltSide to, const changes::Changes& changes);

  // "planner.cpp:71, :12 and cost.h:3", in this order.
  std::string describe(const HunkSet& hunks, const std::vector<std::size_t>& order) const;
  // The hunks as users see them, each with its commit.
  std::vector<Cause> causes_of(const std::vector<std::size_t>& hunks) const;

  const revisions::BuiltSide base;
  const revisions::BuiltSide head;
  const changes::Changes& changes;
  const Diff diff;
  const HunkTokens tokens;
  Ties ties;
  std::vector<std::vector<std::size_t>> parts;  // By hunk: its pieces in Changes::edits, which are cut at functions.
  HunkSet cosmetic;
  std::vector<std::string> commits;  // After the base, oldest first. The last is empty for uncommitted changes.
};

}  // namespace whyslow::diagnose
