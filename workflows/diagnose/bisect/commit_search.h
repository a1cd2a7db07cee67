#pragma once

#include <optional>
#include <string>
#include <vector>

// The search for the commits behind a change, apart from git, builds and processes.
namespace whyslow::bisect {

using CommitId = std::string;

// Two commits, and the logarithm of the newer one's cost over the older one's.
struct Span {
  CommitId older;
  CommitId newer;
  double change = 0;
};

class History {
 public:
  virtual ~History() = default;
  // Both ends and the commits between them, oldest first, each a parent of the next. It prefers first parents.
  virtual std::vector<CommitId> path(const CommitId& older, const CommitId& newer) const = 0;
  // What `commit` merged into `parent`: for each branch, the fork and the tip.
  virtual std::vector<Span> branches(const CommitId& parent, const CommitId& commit) const = 0;
};

// Costs of a few rounds. The batches of one pair follow each other in the order of stats::base_goes_first.
struct Batch {
  std::vector<double> older;
  std::vector<double> newer;
  bool timed_out = false;  // That side has one value, the least that its cost can be.
};

class CommitTester {
 public:
  virtual ~CommitTester() = default;
  // Empty when one of them does not build or run.
  virtual std::optional<Batch> sample(const CommitId& older, const CommitId& newer) = 0;
  // A full comparison on new runs. Empty unless the change is real.
  virtual std::optional<double> confirm(const CommitId& older, const CommitId& newer) = 0;
  // For the progress log: `span.newer` was placed before or after the change, with at most `left` commits to go.
  virtual void announce(const Span& span, bool has_change, size_t left) = 0;
};

struct Step {
  Span span;
  std::vector<CommitId> untested;  // Between the two, and so just as suspect as the newer one.
};

struct FoundSteps {
  std::vector<Step> steps;       // Largest first.
  std::vector<Span> unresolved;  // Real changes for which no single commit could be confirmed.
  double unseen = 0;             // The largest step that the runs could not rule out elsewhere, if past the threshold.
};

// `whole` is a change that is known to be real. Only steps in its direction are sought.
FoundSteps search(const History& history, CommitTester& tester, const Span& whole, double threshold);

}  // namespace whyslow::bisect
