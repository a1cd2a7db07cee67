#include "workflows/diagnose/experiments/edits.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/phrases.h"
#include "support/text.h"
#include "workflows/build/authorship.h"
#include "workflows/build/changes/source_edits.h"
#include "workflows/diagnose/explain/amounts.h"

namespace whyslow::diagnose {
namespace {

constexpr int kMostLinesOfCause = 400;  // The patch has the rest.

// By the head's lines alone, since the part may have been found against another base.
bool lies_within(const changes::Lines& part, const changes::Lines& hunk) {
  if (part.count == 0) return part.first == hunk.first - (hunk.count > 0 ? 1 : 0);
  return hunk.count > 0 && part.first < hunk.first + hunk.count && hunk.first < part.first + part.count;
}

// In the head: its first changed line of code, or else the line after what it removes.
int line_of(const Edits& edits, std::size_t hunk) {
  const changes::Lines& lines = edits.diff.hunks()[hunk].lines[1];
  if (lines.count == 0) return lines.first + 1;
  for (const std::size_t part : edits.parts[hunk]) {
    const changes::Edit& edit = edits.changes.edits[part];
    if (edit.head.count > 0 && !edit.cosmetic) return std::clamp(edit.line, lines.first, lines.first + lines.count - 1);
  }
  return lines.first;
}

std::vector<std::string> commits_between(const revisions::BuiltSide& base, const revisions::BuiltSide& head) {
  const std::string listing = head.repository->git({"rev-list", "--first-parent", "--ancestry-path", "--reverse",
                                                    base.description.commit + ".." + head.description.commit, "--"});
  const std::vector<std::string_view> hashes = split(listing);
  std::vector<std::string> commits(hashes.begin(), hashes.end());
  if (head.description.uncommitted) commits.emplace_back();
  return commits;
}

}  // namespace

Edits::Edits(revisions::BuiltSide from, revisions::BuiltSide to, const changes::Changes& changes)
    : base(std::move(from)),
      head(std::move(to)),
      changes(changes),
      diff(*head.repository, base.tree, head.tree),
      tokens(diff),
      parts(diff.hunks().size()),
      commits(commits_between(base, head)) {
  ties.add(tokens.evident_ties());
  std::multimap<std::string_view, std::size_t> by_file;
  for (std::size_t part = 0; part < changes.edits.size(); ++part) {
    const changes::Edit& edit = changes.edits[part];
    by_file.emplace(edit.head.file.empty() ? edit.base.file : edit.head.file, part);
  }
  for (std::size_t number = 0; number < parts.size(); ++number) {
    const Diff::Hunk& hunk = diff.hunks()[number];
    bool is_cosmetic = true;
    for (auto [same, end] = by_file.equal_range(diff.path_of(hunk)); same != end; ++same) {
      const changes::Edit& edit = changes.edits[same->second];
      if (!lies_within(edit.head, hunk.lines[1])) continue;
      parts[number].push_back(same->second);
      is_cosmetic = is_cosmetic && edit.cosmetic;
    }
    if (is_cosmetic && !parts[number].empty()) cosmetic.insert(number);
  }
}

std::string Edits::describe(const HunkSet& hunks, const std::vector<std::size_t>& order) const {
  constexpr std::size_t kMostPlaces = 5;
  std::vector<std::string> places;
  std::string_view last_path;
  for (const std::size_t hunk : order) {
    if (!hunks.contains(hunk) || places.size() == kMostPlaces) continue;
    const std::string_view path = diff.path_of(diff.hunks()[hunk]);
    places.push_back(fmt::format("{}:{}", std::exchange(last_path, path) == path ? "" : path, line_of(*this, hunk)));
  }
  if (hunks.size() > places.size()) places.push_back(count_of(hunks.size() - places.size(), "more hunk"));
  return explain::listed(places);
}

std::vector<Cause> Edits::causes_of(const std::vector<std::size_t>& hunks) const {
  revisions::Authorship authorship(base, head);
  // Blame can lose a line that moved.
  const auto sole_commit =
      commits.size() == 1 && !commits[0].empty() ? head.repository->find(commits[0]) : std::nullopt;
  std::vector<Cause> causes;
  for (const std::size_t number : hunks) {
    const Diff::Hunk& hunk = diff.hunks()[number];
    const auto& [was, is] = hunk.lines;
    Cause& cause = causes.emplace_back(Cause{diff.path_of(hunk), line_of(*this, number)});
    if (was.count + is.count == 0) continue;
    const std::string heading = parts[number].empty() ? "" : changes.edits[parts[number].front()].function;
    cause.hunk = changes::hunk_of({was, is}, {diff.version(hunk, 0).source.get(), diff.version(hunk, 1).source.get()},
                                  heading, kMostLinesOfCause);
    const auto commit = sole_commit    ? sole_commit
                        : is.count > 0 ? authorship.of_added(cause.file, cause.line)
                                       : authorship.of_removed(diff.version(hunk, 0).path, was.first);
    if (!commit) continue;
    std::tie(cause.commit, cause.subject) = std::tie(commit->hash, commit->subject);
    cause.head_lacks_commit = std::ranges::count(commits, commit->hash) == 0 &&
                              head.repository->is_ancestor(commit->hash, base.description.commit) &&
                              !head.repository->is_ancestor(commit->hash, head.description.commit);
  }
  return causes;
}

}  // namespace whyslow::diagnose
