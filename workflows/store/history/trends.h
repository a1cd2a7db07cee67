#pragma once

#include <optional>

#include "workflows/store/history/record.h"
#include "workflows/store/history/steps.h"

namespace whyslow::history {

struct Revision {
  std::string commit;
  std::string subject;
  std::string time;
  bool uncommitted = false;

  // "3f2a1c9", with a "+" for uncommitted changes; a label as it is; the time where there is no commit.
  std::string label() const;
};

struct Change {
  Step step;
  std::size_t last_before = 0;  // Revisions between which it happened.
  std::size_t first_after = 0;
  std::optional<double> improvement;  // As a fraction of the level before, unless that is zero.
  std::string_view verdict;           // "regressed", "improved", or "changed" where no direction is known.
  std::string bisect;                 // Empty where the range has no two commits.
  std::string note;
};

// One metric of one case, on one machine and with one workload.
struct Series {
  Entry identity;                      // With the status of its latest run.
  std::vector<std::size_t> revisions;  // Of each score, as indices into Trends::revisions.
  std::vector<double> scores;
  std::vector<std::size_t> failures;  // The revisions at which it timed out, crashed or was incorrect.
  std::vector<Change> changes;
  std::optional<double> overall;  // The improvement from its first scores to its last, steps and drift together.
  bool new_workload = false;      // An earlier series has the same case and machine.

  std::string title() const;
};

struct Trends {
  std::vector<Revision> revisions;
  std::vector<Series> series;  // By machine.
  std::vector<std::string> warnings;
};

// Each with the index of its series.
std::vector<std::pair<std::size_t, const Change*>> changes_newest_first(const Trends& trends);

// `records` are in the order of their revisions.
Trends find_trends(const std::vector<Record>& records, double threshold, const std::string& filter);

}  // namespace whyslow::history
