#include "workflows/revisions/sides.h"

#include <fmt/core.h>

#include "support/failure.h"
#include "support/phrases.h"
#include "support/progress.h"
#include "support/text.h"
#include "workflows/revisions/build.h"
#include "workflows/revisions/copy.h"
#include "workflows/run_folder/fingerprint.h"
#include "workflows/run_folder/utc.h"

namespace whyslow::revisions {
namespace {

std::string title_of(const SideDescription& side) {
  if (side.uncommitted || side.commit.starts_with(side.revision)) {
    return fmt::format("{} ({})", side.name, side.uncommitted ? side.revision : short_commit(side.commit));
  }
  return fmt::format("{} ({}, {})", side.name, side.revision, short_commit(side.commit));
}

// The record of the slot's build, if that build is as it was left and its inputs from outside are too.
std::optional<BuildRecord> sound_record(const Slot& slot) {
  if (!slot.label()) return std::nullopt;
  BuildRecord record = read_record(slot.record_file());
  if (const auto changed = changed_outside_input(record)) {
    progress::note(fmt::format("the cached build cannot be used: it read {}, which has changed", *changed));
    return std::nullopt;
  }
  if (!restore(slot.root(), record)) return std::nullopt;
  return record;
}

std::optional<BuildRecord> build_on(BuildRecord earlier, const Side& side, const Source& source) {
  check_out(*side.repository, source, side.root);
  describe_to_git(*side.repository, source.commit, side.root);
  if (!may_build_on(earlier, stamps_below(side.root))) return std::nullopt;
  BuildAttempt update = run_build(*side.slot, side.description.build, source.commit.hash);
  const bool names_old_commit =
      !earlier.commit.empty() && earlier.commit != source.commit.hash && update.record.commit.empty();
  if (!update.outcome.ok() || names_old_commit || !is_complete_update(earlier, update.record)) return std::nullopt;
  return merge_records(std::move(earlier), std::move(update.record));
}

fs::path keep_log(const Side& side, const fs::path& logs) {
  if (logs.empty()) return {};
  fs::path kept = logs / fmt::format("build-{}.log", side.description.name);
  write_file(kept, try_read_file(side.slot->log()).value_or(""));
  return kept;
}

Failure build_failure(const Side& side, const launch::Outcome& outcome) {
  const std::string tail = last_lines(side.slot->log());
  return Failure(
      fmt::format("the build of {} {}: {}{}{}", title_of(side.description), outcome.describe(), side.description.build,
                  tail, missing_file_advice(side, last_lines(side.slot->log(), 40) + '\n' + side.description.build)),
      ExitStatus::benchmark_failed);
}

}  // namespace

Builder::Builder(std::shared_ptr<const Repository> repository, Recipe recipe)
    : repository_(std::move(repository)),
      recipe_(std::move(recipe)),
      overlay_(find_overlay(*repository_, recipe_.overlay)),
      inputs_(ignored_inputs(*repository_, recipe_.commands)) {
  std::string facts = recipe_.build + '\0' + repository_->common_folder().string() + '\0' + describe_surroundings();
  for (const std::string& file : overlay_.loose) facts += file + '\0' + stamp_of(repository_->root() / file);
  recipe_digest_ = fingerprint(facts);
}

void Builder::update_slot(Side& side, const Source& source, bool passing) const {
  const Slot& slot = *side.slot;
  const std::optional<Label> label = slot.label();
  std::optional<BuildRecord> record = sound_record(slot);
  const bool same_tree = label && label->tree == source.tree;
  const bool cached = record && same_tree && (record->commit.empty() || record->commit == source.commit.hash);
  progress::stage(fmt::format("{} {}", cached ? "reusing the build of" : "building", title_of(side.description)));
  slot.remove_label();
  if (cached) describe_to_git(*repository_, source.commit, side.root);
  if (record && !cached) record = build_on(std::move(*record), side, source);
  if (!record) {
    remove_tree(side.root);
    check_out(*repository_, source, side.root);
    describe_to_git(*repository_, source.commit, side.root);
    copy_missing(*repository_, overlay_.loose, side.root);
    BuildAttempt attempt = run_build(slot, recipe_.build, source.commit.hash);
    if (!attempt.outcome.ok()) {
      keep_log(side, recipe_.logs);
      throw build_failure(side, attempt.outcome);
    }
    record = std::move(attempt.record);
  }
  if (!cached) write_record(slot.record_file(), *record);
  slot.set_label({recipe_digest_, source.tree, passing && (!same_tree || label->passing)});
  side.description.compiler = record->compiler;
}

Side Builder::build(const std::string& name, const Source& source, Use use) const {
  Source whole = source;
  whole.tree = graft(*repository_, source.tree, overlay_.donor.tree, overlay_.paths);
  for (const std::string& file : overlay_.donor.new_files) {
    if (lies_in(file, overlay_.paths)) whole.new_files.push_back(file);
  }
  Side side{.description = {.name = name,
                            .revision = source.revision,
                            .commit = source.commit.hash,
                            .subject = source.commit.subject,
                            .commit_time = format_utc(source.commit.time),
                            .uncommitted = source.uncommitted,
                            .build = recipe_.build},
            .tree = whole.tree,
            .repository = repository_,
            .overlay = overlay_.paths,
            .slot = Slot::claim({recipe_digest_, whole.tree, use == Use::passing}),
            .builder = std::make_shared<const Builder>(*this)};
  side.root = side.slot->root();
  update_slot(side, whole, use == Use::passing);
  keep_log(side, recipe_.logs);
  // After the build, so that what the build makes is never taken from the user's tree.
  if (const auto copied = copy_missing(*repository_, inputs_, side.root); !copied.empty() && name == "base") {
    progress::note(fmt::format("using {} from your working tree: the command names it, and git ignores it",
                               first_and_more(copied.front(), copied.size())));
  }
  return side;
}

Variant Builder::build_variant(const Side& near, const std::string& tree, std::chrono::duration<double> limit) const {
  Side side = near;
  side.tree = tree;
  side.description.uncommitted = true;
  side.slot = Slot::claim({recipe_digest_, "variant", false});
  side.root = side.slot->root();
  const Source source{.revision = "variant", .commit = repository_->resolve(near.description.commit), .tree = tree};
  check_out(*repository_, source, side.root);
  describe_to_git(*repository_, source.commit, side.root);
  copy_missing(*repository_, overlay_.loose, side.root);
  const BuildAttempt attempt = run_build(*side.slot, recipe_.build, source.commit.hash,
                                         std::chrono::duration_cast<std::chrono::nanoseconds>(limit));
  Variant variant{.log = try_read_file(side.slot->log()).value_or(""),
                  .timed_out = attempt.outcome.end == launch::Outcome::End::timed_out};
  if (!attempt.outcome.ok()) return variant;
  copy_missing(*repository_, inputs_, side.root);
  variant.side = std::move(side);
  return variant;
}

Sides Builder::build_both(const Selection& selection) const {
  const Repository& repository = *repository_;
  const std::string head_name = selection.head.empty() ? "HEAD" : selection.head;
  const auto named = [&](const std::string& revision) {
    return source_of(repository, repository.resolve(revision, head_name), revision);
  };
  std::optional<Source> base;
  if (!selection.base.empty() || selection.revert.empty()) base = named(selection.base);
  Source head = selection.head.empty() ? working_tree(repository) : named(selection.head);
  if (!selection.revert.empty()) {
    Source reverted = without_commit(repository, head, repository.resolve(selection.revert));
    (base ? head : base.emplace()) = std::move(reverted);
  }
  Sides sides{build("base", base.value(), Use::lasting),
              build("head", head, head.uncommitted ? Use::passing : Use::lasting)};
  sides.warnings = source_warnings(sides.base, sides.head);
  return sides;
}

}  // namespace whyslow::revisions
