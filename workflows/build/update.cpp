#include "workflows/build/update.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "support/progress.h"
#include "workflows/build/cmake_cache.h"

namespace whyslow::revisions {
namespace {

// The trace saw all of the build, and git would tell it the same today.
bool is_known_in_full(const BuildRecord& record, const GitView& git) {
  return record.finished && !record.untraced && (record.git_answers.empty() || record.git_answers == git.digest);
}

}  // namespace

Update::Update(Slot& slot, const Repository& repository, const Source& source, const std::vector<std::string>& loose,
               BuildOrder order)
    : slot_(slot),
      repository_(repository),
      source_(source),
      loose_(loose),
      order_(std::move(order)),
      git_(describe_to_git(repository, source, slot.root())),
      present_(slot.remove_strays()),
      spoiled_(differences(slot.record.files, present_)),
      dropped_loose_(drop_outdated_copies(repository, loose, slot.folder() / "overlay", slot.root())) {
  const BuildRecord& record = slot.record;
  // After a failed update, no benchmark has run.
  is_sound_ = is_known_in_full(record, git_) && (spoiled_.empty() || !record.pending_edits.empty());
  if (const auto change = is_sound_ ? outside_change(record) : std::nullopt) {
    if (!order_.is_variant) progress::note("the cached build cannot be used: " + *change);
    is_sound_ = false;
  }
}

bool Update::is_needless() const {
  const auto is_there = [&](const std::string& path) { return present_.contains(path); };
  return is_sound_ && !dropped_loose_ && std::ranges::all_of(loose_, is_there);
}

BuildAttempt Update::run(const Neighbours& neighbours) {
  BuildAttempt attempt = build_the_cheapest_way(neighbours);
  if (!attempt.may_be_stale || attempt.outcome.end == launch::Outcome::End::timed_out) return attempt;
  order_.remembers_outside = false;
  clean();
  return build_from_sources();
}

BuildAttempt Update::build_the_cheapest_way(const Neighbours& neighbours) {
  if (auto attempt = is_sound_ ? build_on_earlier() : std::nullopt) return std::move(*attempt);
  clean();
  for (const auto& neighbour : neighbours) {
    const std::optional<PathSet> edits =
        edits_beside_cmake_cache(*neighbour, repository_, source_.tree, slot_.root(), present_);
    if (!edits || !is_known_in_full(neighbour->record, git_) || outside_change(neighbour->record)) continue;
    if (auto attempt = build_with_cmake_cache(*neighbour, *edits)) return std::move(*attempt);
    clean();
    break;
  }
  return build_from_sources();
}

BuildAttempt Update::build_from_sources() {
  BuildAttempt attempt = build({});
  slot_.record = std::move(attempt.record);
  return attempt;
}

void Update::write_sources(Present present) const {
  check_out(repository_, source_, slot_.root(), present);
  copy_missing(repository_, loose_, slot_.folder() / "overlay", slot_.root());
}

BuildAttempt Update::build(const BuildRecord& earlier) {
  BuildAttempt attempt = run_build(slot_, order_, git_, present_, earlier);
  // The limit is for all attempts together.
  if (order_.timeout) *order_.timeout -= std::chrono::duration<double, std::nano>(attempt.outcome.elapsed_ns);
  return attempt;
}

std::optional<BuildAttempt> Update::build_on_earlier() {
  BuildRecord& earlier = slot_.record;
  // Whatever a failed update did with these is done again, where it can be checked against the last whole build.
  for (const std::string& path : earlier.pending_edits) {
    utimensat(AT_FDCWD, (slot_.root() / path).c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
  }
  write_sources(spoiled_.empty() ? Present::all : Present::some);
  const Stamps before = std::exchange(present_, stamps_below(slot_.root()));
  const PathSet edits = differences(before, present_);
  // Jobs are known to have read the target of a link, and not the link.
  const auto is_link = [&](const std::string& path) { return fs::is_symlink(slot_.root() / path); };
  earlier.pending_edits.insert(edits.begin(), edits.end());
  const PathSet other_edits = without_sources_added_to_cmake(slot_, slot_.root(), earlier.pending_edits);
  if (!may_build_on(earlier, other_edits, present_) || std::ranges::any_of(edits, is_link)) return std::nullopt;

  BuildAttempt attempt = build(earlier);
  const bool is_complete = is_complete_update(earlier, earlier.pending_edits, attempt.record);
  if (attempt.outcome.ok() && is_complete) {
    earlier = merge_records(std::move(earlier), std::move(attempt.record));
    return attempt;
  }
  earlier.built.merge(attempt.record.built);
  if (attempt.outcome.end == launch::Outcome::End::timed_out) {
    earlier.finished = false;  // A tool that was killed may leave half of its output.
    return attempt;
  }
  // Other failures may come from a stale object. A side's always gets the second try, since it ends the run.
  if (!attempt.outcome.ok() && order_.is_variant && (attempt.has_compile_error || is_complete)) return attempt;
  return std::nullopt;
}

void Update::clean() {
  const BuildRecord& earlier = slot_.record;
  for (const auto& [path, stamp] : stamps_below(slot_.root())) {
    if (earlier.built.contains(path) || spoiled_.contains(path) || stamp_in(present_, path) != stamp) {
      const fs::path file = slot_.root() / path;
      if (unlink(file.c_str()) != 0) remove_tree(file);
    }
  }
  write_sources(Present::some);
  present_ = stamps_below(slot_.root());
  slot_.record = {};
  spoiled_.clear();
}

std::optional<BuildAttempt> Update::build_with_cmake_cache(const Slot& neighbour, const PathSet& edits) {
  copy_cmake_cache(neighbour, slot_);
  BuildAttempt attempt = build(neighbour.record);
  if (attempt.outcome.ok() && is_complete_rebuild(neighbour.record, edits, attempt.record)) {
    slot_.record = merge_records(neighbour.record, std::move(attempt.record));
    return attempt;
  }
  const bool is_final = attempt.outcome.end == launch::Outcome::End::timed_out ||
                        (!attempt.outcome.ok() && order_.is_variant && attempt.has_compile_error);
  if (!is_final) return std::nullopt;
  slot_.record = std::move(attempt.record);
  return attempt;
}

}  // namespace whyslow::revisions
