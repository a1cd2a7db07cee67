#pragma once

#include <list>

#include "workflows/diagnose/experiments/conclusions.h"
#include "workflows/diagnose/experiments/range.h"

namespace whyslow::diagnose {

inline constexpr std::string_view kSearchFailed = "the search for the cause failed: ";

// All the searches between the base and one head. They share their builds and what they learn of ties.
class Searches {
 public:
  Searches(const revisions::BuiltSide& base, const revisions::BuiltSide& head, const changes::Changes& changes,
           const Settings& settings, Budget& budget)
      : settings_(settings), edits_(base, head, changes), variants_(base, head, budget) {}

  // Searches, and writes what that showed. False where the time ran out or a signal came.
  bool search(const Target& target, Explanation& explanation);

 private:
  // One search over one set of edits.
  struct Attempt {
    Attempt(const Target& target, Edits& searched, Variants& variants, const Settings& settings,
            std::vector<Experiment>& record, HunkSet first)
        : edits(searched),
          experiments(target, edits, variants, settings, record),
          search(experiments, edits.ties, experiments.order, std::move(first), edits.cosmetic) {}
    bool is_proved() const { return !search.causes().empty() || experiments.layout_core; }

    Edits& edits;
    Experiments experiments;
    EditSearch search;
  };
  // The same within one commit, as if it and its parent were the two sides.
  struct InCommit {
    InCommit(const Target& whole, const Step& step, std::array<revisions::BuiltSide, 2> built, Budget& budget,
             const Settings& settings, std::vector<Experiment>& record);

    changes::Changes changes;
    Edits edits;
    Variants variants;
    Target target;
    Attempt attempt;
  };
  // All that was tried for one target.
  struct Progress {
    const Target& target;
    std::vector<Experiment>& record;
    std::list<Attempt> at_head;
    std::list<InCommit> in_commits;

    const Attempt& best() const;
  };

  bool is_range() const;
  Attempt& add_attempt(Progress& progress, Edits& edits, HunkSet first);
  void try_all(Progress& progress, const HunkSet& left_open);
  bool try_commits(Progress& progress);
  void write_undo_patch(const Attempt& attempt, Explanation& explanation);

  const Settings& settings_;
  Edits edits_;
  Variants variants_;
  std::list<Edits> carried_;  // The edits that were found in commits, as they are at the head.
  HunkSet latest_cause_;
};

}  // namespace whyslow::diagnose
