#include "workflows/diagnose/bisect/git_history.h"

#include <algorithm>
#include <map>

#include "support/failure.h"
#include "support/text.h"

namespace whyslow::bisect {

std::vector<CommitId> GitHistory::path(const CommitId& older, const CommitId& newer) const {
  std::vector<CommitId> commits{newer};
  if (newer == kUncommitted) commits.push_back(head_);
  const std::string listing =
      repository_.git({"rev-list", "--parents", "--ancestry-path", older + ".." + commits.back(), "--"});
  std::map<std::string_view, std::vector<std::string_view>> lines;  // Each is a commit, then its parents.
  for (const std::string_view line : split(listing, "\n")) lines[split(line).front()] = split(line);
  while (commits.back() != older) {
    const auto& line = lines[commits.back()];
    const auto parent = std::ranges::find_if(line, [&](std::string_view commit) {
      return commit != commits.back() && (commit == older || lines.contains(commit));
    });
    if (parent == line.end())
      throw Failure("the history between the two revisions is incomplete. Run 'git fetch --unshallow'.");
    commits.emplace_back(*parent);
  }
  std::ranges::reverse(commits);
  return commits;
}

std::vector<Span> GitHistory::branches(const CommitId& parent, const CommitId& commit) const {
  std::vector<Span> spans;
  if (commit == kUncommitted) return spans;
  for (const std::string parents = repository_.git({"rev-parse", commit + "^@"});
       const std::string_view tip : split(parents)) {
    if (tip == parent) continue;
    const auto fork = repository_.attempt({.arguments = {"merge-base", parent, std::string(tip)}});
    if (fork.outcome.ok()) spans.push_back({std::string(trim(fork.output)), std::string(tip)});
  }
  return spans;
}

}  // namespace whyslow::bisect
