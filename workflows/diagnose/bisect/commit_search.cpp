// Halving finds a candidate, which a full comparison with its parent confirms or not. Either way, what lies before and
// after the candidate is then searched in turn if it still holds a change. That one rule recovers from a wrong turn,
// finds further steps, and shows drift as change that keeps splitting.
#include "workflows/diagnose/bisect/commit_search.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "workflows/diagnose/bisect/quick_runs.h"

namespace whyslow::bisect {
namespace {

constexpr size_t kMostQuickRuns = 32;  // A side.
constexpr int kMostMisses = 4;
constexpr size_t kMostSteps = 8;
constexpr std::ptrdiff_t kMostSkipsInARow = 32;

class Search {
 public:
  Search(const History& history, CommitTester& tester, double direction, double threshold)
      : history_(history), tester_(tester), direction_(direction), threshold_(std::log1p(threshold)) {}

  FoundSteps explore(const Span& whole) {
    FoundSteps found{.unresolved = {whole}};
    for (int misses = 0; !found.unresolved.empty() && misses < kMostMisses && found.steps.size() < kMostSteps;) {
      const auto largest =
          std::ranges::max_element(found.unresolved, {}, [&](const Span& span) { return size_of(span); });
      const Span range = *largest;
      found.unresolved.erase(largest);
      if (!resolve(range, found)) ++misses;
    }
    std::ranges::stable_sort(found.steps, std::greater(), [&](const Step& step) { return size_of(step.span); });
    return found;
  }

 private:
  double size_of(const Span& span) const { return direction_ * span.change; }

  // Adds the steps that one halving of `range` finds, and the parts of it that are still to be searched.
  bool resolve(const Span& range, FoundSteps& found) {
    Step candidate = narrow(range);
    const bool is_whole = candidate.span.older == range.older && candidate.span.newer == range.newer;
    const auto verified = is_whole ? range : confirmed(candidate.span);
    // A sliver of a wide change is one more part of a drift.
    const bool is_step = verified && size_of(*verified) >= size_of(range) / 6;
    if (!is_step) evidence_.clear();  // Some of it was misleading.
    bool has_rest = false;
    // What the step leaves of the change must lie in one of the two other parts, or half in each.
    const double left = is_step ? size_of(range) - size_of(*verified) : 0;
    const double notable = left > threshold_ ? std::min(size_of(range) / 3, left / 2) : size_of(range) / 3;
    for (const Span& rest : {Span{range.older, candidate.span.older}, Span{candidate.span.newer, range.newer}}) {
      if (const auto changed = change_within(rest, notable)) {
        found.unresolved.push_back(*changed);
        has_rest = true;
      } else if (const auto seen = evidence_.find({rest.older, rest.newer}); is_step && seen != evidence_.end()) {
        if (seen->second.high() > threshold_) found.unseen = std::max(found.unseen, seen->second.high());
      }
    }
    if (is_step) {
      candidate.span = *verified;
      add_step(candidate, found.steps);
    } else if (!has_rest) {
      found.unresolved.push_back(range);  // Noise hid it this time.
    }
    return is_step;
  }

  // A merge answers for a change only where none of the commits that it brought in does.
  void add_step(const Step& step, std::vector<Step>& steps) {
    const size_t before = steps.size();
    if (step.untested.empty()) {
      for (const Span& branch : history_.branches(step.span.older, step.span.newer)) {
        const auto changed = change_within(branch, size_of(step.span) / 3);
        if (changed) std::ranges::copy(explore(*changed).steps, std::back_inserter(steps));
      }
    }
    if (steps.size() == before) steps.push_back(step);
  }

  Step narrow(const Span& range) {
    evidence_.clear();
    const std::vector<CommitId> path = history_.path(range.older, range.newer);
    size_t before = 0;
    size_t after = path.size() - 1;
    while (const auto next = next_to_try(path, before, after)) {
      const auto evidence = place(range, path[*next]);
      if (!evidence) {
        unusable_.insert(path[*next]);
        continue;
      }
      const bool has_change = evidence->estimate() > size_of(range) / 2;
      (has_change ? after : before) = *next;
      tester_.announce({range.older, path[*next], direction_ * evidence->estimate()}, has_change, after - before);
    }
    return {{path[before], path[after]}, {path.begin() + before + 1, path.begin() + after}};
  }

  // The middle of the longest stretch of untried commits, since broken ones come in runs.
  std::optional<size_t> next_to_try(const std::vector<CommitId>& path, size_t before, size_t after) const {
    std::optional<size_t> best;
    size_t longest = 1;
    std::ptrdiff_t skips = 0;
    for (size_t start = before, end = before + 1; end <= after; ++end) {
      if (end < after && !unusable_.contains(path[end])) continue;
      if (end - start > longest) std::tie(best, longest) = std::pair((start + end) / 2, end - start);
      start = end;
      ++skips;
    }
    return skips > kMostSkipsInARow ? std::nullopt : best;
  }

  // Goes on from what the latest halving saw of the pair.
  template <typename IsClear>
  std::optional<QuickRuns> gather(const CommitId& older, const CommitId& newer, IsClear is_clear) {
    QuickRuns& evidence = evidence_.try_emplace({older, newer}, direction_).first->second;
    while (evidence.runs() == 0 || (evidence.runs() < kMostQuickRuns && !is_clear(evidence))) {
      const auto batch = tester_.sample(older, newer);
      if (!batch) return std::nullopt;
      evidence.add(*batch);
    }
    return evidence;
  }

  // Runs until the commit is clearly unlike the end that it is farther from.
  std::optional<QuickRuns> place(const Span& range, const CommitId& commit) {
    const double size = size_of(range);
    return gather(range.older, commit, [&](const QuickRuns& seen) {
      return seen.estimate() > size / 2 ? seen.low() > size / 6 : seen.high() < size * 5 / 6;
    });
  }

  std::optional<Span> confirmed(Span span) {
    span.change = tester_.confirm(span.older, span.newer).value_or(0);
    return size_of(span) > 0 ? std::optional(span) : std::nullopt;
  }

  // Most such spans hold nothing, and proving that to the threshold would take long. So quick runs dismiss those that
  // show no change and cannot hold one of the `sought` size.
  std::optional<Span> change_within(const Span& span, double sought) {
    if (span.older == span.newer) return std::nullopt;
    const double notable = std::max(threshold_, sought);
    const auto shows_change = [&](const QuickRuns& seen) { return seen.low() > 0 && seen.estimate() > threshold_; };
    const auto evidence = gather(span.older, span.newer,
                                 [&](const QuickRuns& seen) { return shows_change(seen) || seen.high() < notable; });
    if (!evidence || (!shows_change(*evidence) && evidence->estimate() < notable)) return std::nullopt;
    return confirmed(span);
  }

  const History& history_;
  CommitTester& tester_;
  double direction_;
  double threshold_;
  std::set<CommitId> unusable_;
  std::map<std::pair<CommitId, CommitId>, QuickRuns> evidence_;
};

}  // namespace

FoundSteps search(const History& history, CommitTester& tester, const Span& whole, double threshold) {
  return Search(history, tester, whole.change > 0 ? 1 : -1, threshold).explore(whole);
}

}  // namespace whyslow::bisect
