#include "workflows/diagnose/experiments/causes.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "support/interrupt.h"
#include "support/lists.h"
#include "support/progress.h"
#include "workflows/diagnose/experiments/searches.h"

namespace whyslow::diagnose {
namespace {

using explain::Quantity;

struct Change {
  std::size_t at;  // Index into the cases.
  Quantity quantity;
};

// The largest first, since its cause is the first suspect of the others.
std::vector<Change> changes_to_search(const Measurement& measurement, const Profiling& profiling,
                                      const std::vector<revisions::BuiltSide>& sides) {
  std::vector<Change> found;
  for (const Quantity quantity : {Quantity::score, Quantity::peak_memory}) {
    for (const auto& [at, profiled] : profiling.cases) {
      const Case& entry = measurement.cases[at];
      const bool has_changed = quantity == Quantity::score
                                   ? explain::time_changed(entry) && entry.base->median > 0 && entry.head->median > 0
                                   : explain::peak_memory_grew(entry) && !entry.secondary && !has_failed(entry);
      if (has_changed && sides.front().builder && sides.front().tree != sides[measurement.sources[at].head_side].tree)
        found.push_back({at, quantity});
    }
  }
  std::ranges::stable_sort(found, std::greater(), [&](const Change& change) {
    const Case& entry = measurement.cases[change.at];
    return std::tuple(!entry.secondary, change.quantity == Quantity::score, entry.verdict != Verdict::improved,
                      std::abs(std::log(entry.head->median / entry.base->median)));
  });
  return found;
}

std::string with_more_time(std::string invocation, Seconds limit) {
  constexpr int kLonger = 3;
  RE2::Replace(&invocation, R"( --confirm-budget[ =]\S+)", "");
  RE2::Replace(&invocation, R"(^(\S+ \S+))",
               fmt::format("\\1 --confirm-budget {:.0f}m", std::ceil(kLonger * limit.count() / 60)));
  return invocation;
}

}  // namespace

std::map<std::size_t, Explanation> find_causes(const Measurement& measurement, const Profiling& profiling,
                                               const std::vector<revisions::BuiltSide>& sides, const Settings& settings,
                                               const std::string& invocation) {
  if (settings.confirm_budget == Seconds()) return {};
  const std::vector<Change> wanted = changes_to_search(measurement, profiling, sides);
  std::map<std::size_t, Explanation> explanations;
  if (wanted.empty()) return explanations;
  Budget budget(settings.confirm_budget, wanted.size());
  std::map<std::size_t, Searches> by_head;
  bool has_time = true;
  for (const auto& [at, quantity] : wanted) {
    const Case& entry = measurement.cases[at];
    const CaseSource& source = measurement.sources[at];
    const std::size_t head = source.head_side;
    const changes::Changes& changes = profiling.changes.at(head);
    const ProfiledCase& profiled = profiling.cases.at(at);
    Explanation& explanation = explanations.try_emplace(at, profiled.explanation).first->second;
    const Target target{{entry, profiled.profiles.captures, profiled.profiles.summaries, changes},
                        source,
                        measurement.workloads[source.workload],
                        quantity};
    if (has_time)
      progress::stage(fmt::format("undoing edits to find the cause{} in {}",
                                  quantity == Quantity::score ? "" : " of the memory", case_title(entry)));
    try {
      has_time = has_time && by_head.try_emplace(head, sides.front(), sides[head], changes, settings, budget)
                                 .first->second.search(target, explanation);
    } catch (const Interrupted&) {
      has_time = false;
    } catch (const Failure& failure) {
      // The verdict and the profiles must not be lost for it.
      has_time = interrupting_signal() == 0;
      if (has_time) explanation.remarks.push_back(std::string(kSearchFailed) + failure.what());
    }
    if (has_time) continue;
    add_once(explanation.remarks,
             interrupting_signal() != 0
                 ? "the search for the cause was interrupted. To go on: " + invocation
                 : "the search for the cause ran out of time. To go on: " + with_more_time(invocation, budget.limit()));
  }
  return explanations;
}

}  // namespace whyslow::diagnose
