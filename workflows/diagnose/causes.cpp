#include "workflows/diagnose/causes.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "support/interrupt.h"
#include "support/lists.h"
#include "support/own_files.h"
#include "support/phrases.h"
#include "support/progress.h"
#include "support/text.h"
#include "workflows/diagnose/conclusions.h"
#include "workflows/diagnosis/diagnosis.h"
#include "workflows/run_folder/fingerprint.h"

namespace whyslow::diagnose {
namespace {

using explain::Quantity;

struct Change {
  std::size_t at;  // Index into the cases.
  Quantity quantity;
};

// The largest first, since its cause is the first suspect of the others.
std::vector<Change> changes_to_search(const Run& run, const std::vector<CaseSource>& sources,
                                      const std::vector<revisions::Side>& sides) {
  std::vector<Change> found;
  for (const Quantity quantity : {Quantity::score, Quantity::peak_memory}) {
    for (const auto& [at, captures] : run.captures) {
      const Case& entry = run.result.cases[at];
      const bool has_changed = quantity == Quantity::score
                                   ? explain::time_changed(entry) && entry.base->median > 0 && entry.head->median > 0
                                   : explain::peak_memory_grew(entry) && !entry.secondary && !has_failed(entry);
      if (has_changed && sides.front().builder && sides.front().tree != sides[sources[at].head_side].tree)
        found.push_back({at, quantity});
    }
  }
  std::ranges::stable_sort(found, std::greater(), [&](const Change& change) {
    const Case& entry = run.result.cases[change.at];
    return std::tuple(!entry.secondary, change.quantity == Quantity::score, entry.verdict != Verdict::improved,
                      std::abs(std::log(entry.head->median / entry.base->median)));
  });
  return found;
}

// Holds the hunks that an unfinished search left open, for the next run to try first.
fs::path progress_file(const Edits& edits, const Target& target) {
  const auto cache = cache_folder();
  const std::string facts = fmt::format("{} {} {} {}", edits.base.tree, edits.head.tree, index(target.quantity),
                                        case_title(target.profiled.measured));
  return cache ? *cache / "searches" / fingerprint(facts) : fs::path();
}

std::string with_more_time(std::string invocation, Seconds limit) {
  constexpr int kLonger = 3;
  RE2::Replace(&invocation, R"( --confirm-budget[ =]\S+)", "");
  RE2::Replace(&invocation, R"(^(\S+ \S+))",
               fmt::format("\\1 --confirm-budget {:.0f}m", std::ceil(kLonger * limit.count() / 60)));
  return invocation;
}

// All the searches between the base and one head.
class Searches {
 public:
  Searches(const revisions::Side& base, const revisions::Side& head, const changes::Changes& changes, Budget& budget)
      : edits_(base, head, changes), variants_(base, head, budget) {}

  // False where the time ran out or a signal came.
  bool search(const Target& target, Case& entry, const Settings& settings) {
    Experiments experiments(target, edits_, variants_, settings);
    const fs::path saved = progress_file(edits_, target);
    HunkSet first = latest_cause_;
    if (const auto text = try_read_file(saved)) {
      first.clear();
      for (const std::string_view hunk : split(*text))
        first.insert(parse_number<std::size_t>(hunk).value_or(0) % experiments.order.size());
    }
    Search search(experiments, edits_.ties, experiments.order, first, edits_.cosmetic);
    progress::stage(fmt::format("undoing edits to find the cause{} in {}",
                                target.quantity == Quantity::score ? "" : " of the memory", case_title(entry)));
    bool is_finished = false;
    try {
      search.run();
      is_finished = true;
    } catch (const OutOfTime&) {
    } catch (const Interrupted&) {
    } catch (const Failure&) {
      if (interrupting_signal() == 0) throw;  // The signal may be what made git fail.
    }
    const DeferredInterrupt deferred;
    std::error_code absent;
    if (is_finished) fs::remove(saved, absent);
    if (!is_finished && !saved.empty() && search.open().size() < experiments.order.size()) {
      fs::create_directories(saved.parent_path(), absent);
      write_file(saved, fmt::to_string(fmt::join(search.open(), " ")));
    }
    conclude(search, experiments, edits_, target.quantity, entry.explanation);
    if (!search.causes().empty()) latest_cause_ = search.causes().front().core;
    if (experiments.contest.costs[1] > experiments.contest.costs[0] && !search.causes().empty()) {
      HunkSet& regressions = regressions_[&entry];
      for (const FoundCause& cause : search.causes()) regressions = with(regressions, cause.hunks);
      entry.explanation.undo_patch = edits_.diff.patch_undoing(regressions);
    }
    return is_finished;
  }

 private:
  Edits edits_;
  Variants variants_;
  HunkSet latest_cause_;
  std::map<const Case*, HunkSet> regressions_;
};

}  // namespace

void diagnose(Run& run, const std::vector<CaseSource>& sources, const std::vector<Workload>& workloads,
              const std::vector<revisions::Side>& sides, const Settings& settings, const RunFolderWriter& folder) {
  const std::map<std::size_t, changes::Changes> changes = profile_cases(run, sources, sides, settings, folder);
  const std::vector<Change> wanted = changes_to_search(run, sources, sides);
  if (wanted.empty() || settings.confirm_budget == Seconds()) return;
  Budget budget(settings.confirm_budget, wanted.size());
  std::map<std::size_t, Searches> by_head;
  bool has_time = true;
  for (const auto& [at, quantity] : wanted) {
    Case& entry = run.result.cases[at];
    const std::size_t head = sources[at].head_side;
    const Case measured = entry;
    const Target target{
        {measured, run.captures.at(at), changes.at(head)}, sources[at], workloads[sources[at].workload], quantity};
    try {
      has_time = has_time && by_head.try_emplace(head, sides.front(), sides[head], changes.at(head), budget)
                                 .first->second.search(target, entry, settings);
    } catch (const Interrupted&) {
      has_time = false;
    }
    if (has_time) continue;
    add_once(entry.explanation.remarks,
             interrupting_signal() != 0 ? "the search for the cause was interrupted. To go on: " + run.result.invocation
                                        : "the search for the cause ran out of time. To go on: " +
                                              with_more_time(run.result.invocation, budget.limit()));
  }
}

}  // namespace whyslow::diagnose
