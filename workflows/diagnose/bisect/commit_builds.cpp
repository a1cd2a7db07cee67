#include "workflows/diagnose/bisect/commit_builds.h"

#include <algorithm>

#include "support/failure.h"
#include "support/progress.h"
#include "support/text.h"
#include "workflows/diagnose/bisect/git_history.h"

namespace whyslow::bisect {

CommitId id_of(const revisions::BuiltSide& side) {
  return side.description.uncommitted ? CommitId(kUncommitted) : side.description.commit;
}

std::optional<revisions::BuiltSide> CommitBuilds::side(const CommitId& commit, const CommitId& partner) {
  for (const revisions::BuiltSide* end : {&ends_.base, &ends_.head}) {
    if (id_of(*end) == commit) return *end;
  }
  if (const auto held = std::ranges::find(recent_, commit, id_of); held != recent_.end()) return *held;
  if (broken_.contains(commit)) return std::nullopt;
  if (recent_.size() == 2) recent_.erase(recent_.begin() + (id_of(recent_.front()) == partner ? 1 : 0));
  const revisions::Repository& repository = *ends_.base.repository;
  const revisions::Commit found = repository.resolve(commit);
  try {
    return recent_.emplace_back(
        builder_.build("commit", source_of(repository, found, found.abbreviated()), revisions::Builder::Use::passing));
  } catch (const Failure& failure) {
    if (failure.status() != ExitStatus::benchmark_failed) throw;
    const auto lines = split(failure.what(), "\n");
    // One failure in full shows a cause that all may share.
    for (const std::string_view line : std::span(lines).first(broken_.empty() ? lines.size() : 0)) progress::note(line);
    progress::note(found.abbreviated() + " does not build, and is skipped");
    broken_.insert(commit);
    return std::nullopt;
  }
}

std::optional<std::vector<revisions::BuiltSide>> CommitBuilds::pair(const CommitId& older, const CommitId& newer) {
  auto base = side(older, newer);
  auto head = base ? side(newer, older) : std::nullopt;
  if (!base || !head) return std::nullopt;
  base->description.name = "base";
  head->description.name = "head";
  return std::vector{std::move(*base), std::move(*head)};
}

}  // namespace whyslow::bisect
