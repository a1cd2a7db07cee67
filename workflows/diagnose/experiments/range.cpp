#include "workflows/diagnose/experiments/range.h"

#include <algorithm>
#include <cmath>

#include "support/phrases.h"

namespace whyslow::diagnose {
namespace {

constexpr double kLeastStep =
    0.25;  // Of the change. Each step costs a search of its own, and `bisect` finds smaller ones.
constexpr int kMostBrokenCommits = 4;

}  // namespace

std::vector<Step> find_steps(const std::vector<std::string>& commits, Experiments& experiments,
                             const Variants& variants) {
  const revisions::Repository& repository = *variants.head.repository;
  const std::array<double, 2> ends = experiments.runs.costs;
  const auto part_of = [&](const Step& step) { return (step.costs[1] - step.costs[0]) / (ends[1] - ends[0]); };
  // Each with the commits that lie strictly within it.
  std::vector<std::pair<Step, std::vector<std::string>>> spans{
      {{{variants.base.description.commit, commits.back()}, {variants.base.tree, variants.head.tree}, ends},
       {commits.begin(), commits.end() - 1}}};
  std::vector<Step> steps;
  for (int broken = 0; !spans.empty() && broken < kMostBrokenCommits;) {
    auto [span, within] = std::move(spans.back());
    spans.pop_back();
    if (part_of(span) < kLeastStep) continue;
    if (within.empty()) {
      steps.push_back(span);
      continue;
    }
    const auto tried = within.begin() + std::ssize(within) / 2;
    const std::string tree = revisions::graft(repository, source_of(repository, repository.resolve(*tried), "").tree,
                                              variants.head.tree, variants.head.overlay);
    const auto reading = experiments.read(tree, experiments.restored_at((span.costs[0] + span.costs[1]) / 2),
                                          "commit " + short_commit(*tried));
    if (reading.cost) {
      const double cost = std::clamp(*reading.cost, std::ranges::min(span.costs), std::ranges::max(span.costs));
      spans.push_back(
          {{{span.commits[0], *tried}, {span.trees[0], tree}, {span.costs[0], cost}}, {within.begin(), tried}});
      spans.push_back(
          {{{*tried, span.commits[1]}, {tree, span.trees[1]}, {cost, span.costs[1]}}, {tried + 1, within.end()}});
    } else {
      within.erase(tried);  // Its hunks then count as those of the next.
      spans.emplace_back(span, within);
      ++broken;
    }
  }
  std::ranges::sort(steps, std::greater(), part_of);
  return steps;
}

}  // namespace whyslow::diagnose
