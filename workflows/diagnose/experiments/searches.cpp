#include "workflows/diagnose/experiments/searches.h"

#include <fmt/format.h>

#include "support/fingerprint.h"
#include "support/install_paths.h"
#include "support/interrupt.h"
#include "support/text.h"
#include "workflows/build/changes/find_changes.h"
#include "workflows/diagnose/explain/estimate.h"

namespace whyslow::diagnose {
namespace {

constexpr std::size_t kFewHunks = 16;  // Halving these takes no more builds than halving commits would.

// Holds the hunks that an unfinished search left open, for the next run to try first.
fs::path progress_file(const Edits& edits, const Target& target) {
  const auto cache = cache_folder();
  const std::string facts = fmt::format("{} {} {} {}", edits.base.tree, edits.head.tree, index(target.quantity),
                                        case_title(target.profiled.measured));
  return cache ? *cache / "searches" / fingerprint(facts) : fs::path();
}

HunkSet hunks_of(const EditSearch& search) {
  HunkSet hunks;
  for (const FoundCause& cause : search.causes()) hunks = with(hunks, cause.hunks);
  return hunks;
}

}  // namespace

Searches::InCommit::InCommit(const Target& whole, const Step& step, std::array<revisions::BuiltSide, 2> built,
                             Budget& budget, const Settings& settings, std::vector<Experiment>& record)
    : changes(changes::find_changes({built[0], {}}, {built[1], {}})),
      edits(built[0], built[1], changes),
      variants(edits.base, edits.head, budget),
      target{{whole.profiled.measured, whole.profiled.captures, whole.profiled.summaries, changes},
             whole.source,
             whole.workload,
             whole.quantity,
             step},
      attempt(target, edits, variants, settings, record, {}) {}

bool Searches::is_range() const {
  return edits_.commits.size() > 1 && edits_.parts.size() - edits_.cosmetic.size() > kFewHunks;
}

Searches::Attempt& Searches::add_attempt(Progress& progress, Edits& edits, HunkSet first) {
  return progress.at_head.emplace_back(progress.target, edits, variants_, settings_, progress.record, std::move(first));
}

bool Searches::try_commits(Progress& progress) {
  std::string tree = variants_.head.tree;
  for (const Step& step : find_steps(edits_.commits, progress.at_head.front().experiments, variants_)) {
    std::array<revisions::BuiltSide, 2> sides;
    for (const std::size_t end : {0, 1}) {
      const revisions::Variant built = variants_.build(step.trees[end]);
      if (!built.side) return false;
      sides[end] = *built.side;
      if (!step.commits[end].empty()) sides[end].description.commit = step.commits[end];
    }
    Attempt& attempt =
        progress.in_commits.emplace_back(progress.target, step, sides, variants_.budget, settings_, progress.record)
            .attempt;
    attempt.search.run();
    if (!attempt.search.causes().empty())
      tree = attempt.edits.diff.undone_in(tree, hunks_of(attempt.search)).value_or(tree);
  }
  if (tree != variants_.head.tree) {
    revisions::BuiltSide without_them = variants_.base;
    without_them.tree = tree;
    Attempt& attempt = add_attempt(progress, carried_.emplace_back(without_them, variants_.head, edits_.changes), {});
    attempt.search.run();
    // Undone cleanly and to no effect: a later commit made it harmless, and the cause is elsewhere.
    if (!attempt.is_proved() && attempt.search.open().empty()) progress.in_commits.clear();
  }
  return !progress.in_commits.empty();
}

void Searches::try_all(Progress& progress, const HunkSet& left_open) {
  Attempt& whole = add_attempt(progress, edits_, left_open.empty() ? latest_cause_ : left_open);
  if (!carried_.empty()) {
    Attempt& attempt = add_attempt(progress, carried_.back(), {});
    attempt.search.run();
    if (attempt.search.restored() >= explain::kMost) return;
  }
  if (is_range() && !whole.search.first_suspect_holds() && try_commits(progress)) return;
  whole.search.run();
  if (!whole.search.causes().empty()) latest_cause_ = whole.search.causes().front().core;
}

// What holds at the head goes before what holds in a commit, and that before what is still open.
const Searches::Attempt& Searches::Progress::best() const {
  const auto at_head_proved =
      std::find_if(at_head.begin(), at_head.end(), [](const Attempt& attempt) { return attempt.is_proved(); });
  if (at_head_proved != at_head.end()) return *at_head_proved;
  for (const InCommit& commit : in_commits) {
    if (commit.attempt.is_proved()) return commit.attempt;
  }
  return in_commits.empty() ? at_head.front() : in_commits.front().attempt;
}

void Searches::write_undo_patch(const Attempt& attempt, Explanation& explanation) {
  if (attempt.search.causes().empty() || attempt.experiments.is_gain()) return;
  // A cause of the memory comes beside that of the time.
  const std::string earlier =
      attempt.edits.diff.tree_with_patch(variants_.head.tree, explanation.undo_patch).value_or(variants_.head.tree);
  const auto both = attempt.edits.diff.undone_in(earlier, hunks_of(attempt.search));
  if (both) explanation.undo_patch = attempt.edits.diff.patch_to(*both);
}

bool Searches::search(const Target& target, Explanation& explanation) {
  const fs::path saved = progress_file(edits_, target);
  HunkSet left_open;
  for (const std::string text = try_read_file(saved).value_or(""); const std::string_view hunk : split(text))
    left_open.insert(parse_number<std::size_t>(hunk).value_or(0) % edits_.parts.size());
  Progress progress{target, explanation.experiments};
  bool is_finished = false;
  try {
    try_all(progress, left_open);
    is_finished = true;
  } catch (const OutOfTime&) {
  } catch (const Interrupted&) {
  } catch (const Failure& failure) {
    if (progress.at_head.empty()) throw;
    if (interrupting_signal() == 0) explanation.remarks.push_back(std::string(kSearchFailed) + failure.what());
    is_finished = interrupting_signal() == 0;
  }
  const DeferredInterrupt deferred;
  const Attempt& best = progress.best();
  std::error_code absent;
  if (is_finished) fs::remove(saved, absent);
  if (!is_finished && !saved.empty() && !is_range() && &best.edits == &edits_ &&
      best.search.open().size() < edits_.parts.size()) {
    fs::create_directories(saved.parent_path(), absent);
    write_file(saved, fmt::to_string(fmt::join(best.search.open(), " ")));
  }
  conclude(best.search, best.experiments, best.edits, explanation);
  if (!best.experiments.target.step) write_undo_patch(best, explanation);
  return is_finished;
}

}  // namespace whyslow::diagnose
