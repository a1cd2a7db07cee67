#include "workflows/build/builder.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <future>

#include "support/failure.h"
#include "support/fingerprint.h"
#include "support/phrases.h"
#include "support/progress.h"
#include "support/text.h"
#include "support/utc.h"
#include "workflows/build/build_environment.h"
#include "workflows/build/update.h"

namespace whyslow::revisions {
namespace {

std::string title_of(const SideDescription& side) {
  if (side.uncommitted || side.commit.starts_with(side.revision)) {
    return fmt::format("{} ({})", side.name, side.uncommitted ? side.revision : short_commit(side.commit));
  }
  return fmt::format("{} ({}, {})", side.name, side.revision, short_commit(side.commit));
}

void keep_log(const BuiltSide& side, const fs::path& logs) {
  if (logs.empty()) return;
  write_file(logs / fmt::format("build-{}.log", side.description.name), try_read_file(side.slot->log()).value_or(""));
}

Failure build_failure(const BuiltSide& side, const launch::Outcome& outcome) {
  const std::string advice =
      outcome.end == launch::Outcome::End::timed_out
          ? "\nIf it needs longer, raise --build-timeout."
          : missing_file_advice(side, last_lines(side.slot->log(), 40) + '\n' + side.description.build);
  return Failure(fmt::format("the build of {} {}: {}{}{}", title_of(side.description), outcome.describe(),
                             side.description.build, last_lines(side.slot->log()), advice),
                 ExitStatus::benchmark_failed);
}

// Says so, and returns true, when a long build left cores idle.
bool hint_at_idle_cores(const BuildAttempt& build) {
  constexpr double kLongBuildNs = 10e9;
  cpu_set_t cores;
  if (!build.compiled_serially || build.outcome.elapsed_ns < kLongBuildNs) return false;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2) return false;
  progress::note(fmt::format("the build took {0} and used one core of {1}. With make or cmake --build, add -j{1}",
                             format_duration(build.outcome.elapsed_ns), CPU_COUNT(&cores)));
  return true;
}

}  // namespace

Builder::Builder(std::shared_ptr<const Repository> repository, Recipe recipe)
    : repository_(std::move(repository)),
      recipe_(std::move(recipe)),
      overlay_(find_overlay(*repository_, recipe_.overlay)),
      inputs_(ignored_inputs(*repository_, recipe_.commands)),
      cache_key_(fingerprint(recipe_.build + '\0' + repository_->common_folder().string() + '\0' +
                             describe_surroundings().append(kRecordFormat))),
      shared_(std::make_shared<Shared>(Shared{std::make_shared<CacheFolder>()})) {
  std::string facts = cache_key_;
  for (const std::string& file : overlay_.loose) facts += file + '\0' + digits_of(stamp_of(repository_->root() / file));
  recipe_digest_ = fingerprint(facts);
}

// After the build, so that what the build makes is never taken from the user's tree.
std::vector<std::string> Builder::place_inputs(const Slot& slot) const {
  drop_outdated_copies(*repository_, inputs_, slot.folder() / "inputs", slot.root());
  return copy_missing(*repository_, inputs_, slot.folder() / "inputs", slot.root());
}

std::vector<std::shared_ptr<const Slot>> Builder::neighbours() const {
  std::vector<std::shared_ptr<const Slot>> slots;
  for (const auto& held : shared_->side_slots) {
    if (auto slot = held.lock()) slots.push_back(std::move(slot));
  }
  return slots;
}

BuiltSide Builder::build(const std::string& name, const Source& source, Use use) const {
  Source whole = source;
  whole.tree = graft(*repository_, source.tree, overlay_.donor.tree, overlay_.paths);
  for (const std::string& file : overlay_.donor.new_files) {
    if (lies_in(file, overlay_.paths)) whole.new_files.push_back(file);
  }
  Label label{cache_key_, whole.tree, source.commit.hash, use == Use::passing};
  BuiltSide side{.description = {.name = name,
                                 .revision = source.revision,
                                 .commit = source.commit.hash,
                                 .subject = source.commit.subject,
                                 .commit_time = format_utc(source.commit.time),
                                 .uncommitted = source.uncommitted,
                                 .build = recipe_.build},
                 .tree = whole.tree,
                 .repository = repository_,
                 .overlay = overlay_.paths,
                 .slot = Slot::claim(shared_->cache, label),
                 .builder = std::make_shared<const Builder>(*this)};
  Slot& slot = *side.slot;
  side.root = slot.root();
  const bool has_tree = slot.label() && slot.label()->tree == whole.tree;
  if (has_tree && !slot.label()->passing) label.passing = false;
  slot.remove_label();
  Update update(slot, *repository_, whole, overlay_.loose, {.script = recipe_.build, .timeout = recipe_.timeout});
  const bool is_reused = has_tree && update.is_needless();
  const char* action = recipe_.build.empty() ? "copying" : is_reused ? "reusing the build of" : "building";
  progress::stage(fmt::format("{} {}", action, title_of(side.description)));
  const BuildAttempt attempt = is_reused ? BuildAttempt{} : update.run(neighbours());
  keep_log(side, recipe_.logs);
  if (!attempt.outcome.ok()) throw build_failure(side, attempt.outcome);
  shared_->has_hinted = shared_->has_hinted || hint_at_idle_cores(attempt);
  side.description.compiler = slot.record.compiler;
  if (const auto copied = place_inputs(slot); !copied.empty() && name == "base") {
    progress::note(fmt::format("using {} from your working tree: the command names it, and git ignores it",
                               first_and_more(copied.front(), copied.size())));
  }
  slot.set_label(label, is_reused);
  shared_->side_slots.push_back(side.slot);
  return side;
}

Variant Builder::build_variant(const BuiltSide& near, const std::string& tree,
                               std::chrono::duration<double> limit) const {
  auto& slots = shared_->variant_slots;
  const auto unused = std::ranges::find(slots, 1, &std::shared_ptr<Slot>::use_count);
  BuiltSide side = near;
  side.slot = unused != slots.end() ? *unused : slots.emplace_back(Slot::create(shared_->cache));
  side.root = side.slot->root();
  side.tree = tree;
  side.description.uncommitted = true;
  const Source source{
      .revision = "a variant", .commit = repository_->find(near.description.commit).value_or(Commit{}), .tree = tree};
  const BuildOrder order{recipe_.build, std::min(limit, recipe_.timeout.value_or(limit)), true};
  const launch::Outcome outcome =
      Update(*side.slot, *repository_, source, overlay_.loose, order).run(neighbours()).outcome;
  Variant variant{.log = try_read_file(side.slot->log()).value_or(""),
                  .timed_out = outcome.end == launch::Outcome::End::timed_out};
  if (!outcome.ok()) return variant;
  place_inputs(*side.slot);
  variant.side = std::move(side);
  return variant;
}

Sides Builder::build_both(const Selection& selection) const {
  const Repository& repository = *repository_;
  const std::string head_name = selection.head.empty() ? "HEAD" : selection.head;
  const auto named = [&](const std::string& revision) {
    return source_of(repository, repository.resolve(revision, head_name), revision);
  };
  // Starting git is most of what an update costs beyond its build, so the two sides ask it at the same time.
  auto found_base = std::async(std::launch::async, [&]() -> std::optional<Source> {
    repository.tags();
    if (selection.base.empty() && !selection.revert.empty()) return std::nullopt;
    return named(selection.base);
  });
  Source head = !selection.head.empty()  ? named(selection.head)
                : overlay_.paths.empty() ? working_tree(repository)
                                         : overlay_.donor;
  std::optional<Source> base = found_base.get();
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
