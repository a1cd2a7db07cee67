#pragma once

#include "workflows/diagnose/vocabulary.h"
#include "workflows/revisions/sides.h"
#include "workflows/run_folder/finding.h"

namespace whyslow::diagnose {

// The hunks between a base and a head with all that is known of them, which the cases share.
struct Edits {
  Edits(revisions::Side from, revisions::Side to, const changes::Changes& changes);

  // "planner.cpp:71, :12 and cost.h:3", in this order.
  std::string describe(const HunkSet& hunks, const std::vector<std::size_t>& order) const;
  // The hunks as users see them, each with its commit.
  std::vector<Cause> causes_of(const std::vector<std::size_t>& hunks) const;

  const revisions::Side base;
  const revisions::Side head;
  const changes::Changes& changes;
  const Diff diff;
  const Vocabulary vocabulary;
  Ties ties;
  std::vector<std::vector<std::size_t>> parts;  // By hunk: its pieces in Changes::edits, which are cut at functions.
  HunkSet cosmetic;
  std::vector<std::string> commits;  // After the base, oldest first. The last is empty for uncommitted changes.
};

}  // namespace whyslow::diagnose
