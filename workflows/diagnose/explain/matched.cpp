#include "workflows/diagnose/explain/matched.h"

#include "workflows/diagnose/explain/merged_code.h"
#include "workflows/diagnose/explain/sleeps.h"

namespace whyslow::explain {

Matched::Matched(const BothSides<Observed>& sides, const changes::Changes& changes,
                 std::map<std::string, std::string> known)
    : renames(std::move(known)),
      tables(sides, renames, shared_names(sides, changes)),
      functions(changes, tables.tree, renames) {
  settle_shared_sleeps(tables, functions);
}

const CostTable& Matched::memory_table() const {
  // What the allocator maps for the heap is in both.
  const bool is_heap = tables.peak_bytes.change().delta() >= kMost * tables.mapped_bytes.change().delta();
  return is_heap ? tables.peak_bytes : tables.mapped_bytes;
}

std::unique_ptr<Matched> match(const Profiled& profiled) {
  const BothSides<Observed> sides{observed_on(profiled, kBase), observed_on(profiled, kHead)};
  auto matched = std::make_unique<Matched>(sides, profiled.changes, renames_in(profiled.changes));
  auto guessed = guess_renames(matched->tables.tree, matched->main_table(), matched->functions);
  if (guessed.empty()) return matched;
  guessed.merge(matched->renames);
  matched.reset();
  return std::make_unique<Matched>(sides, profiled.changes, std::move(guessed));
}

Observed observed_on(const Profiled& profiled, Side side) {
  Observed observed{&profiled.captures.of(side)};
  const std::optional<Scoring> scoring = profiled.measured.scoring;
  observed.waits_count = scoring != Scoring::cpu_time && scoring != Scoring::instructions;
  for (const ProfileSummary& summary : profiled.summaries) {
    if (summary.side == side) observed.operations[summary.kind] = summary.operations;
  }
  return observed;
}

double direction_of(const Case& measured) {
  return measured.verdict == Verdict::improved || measured.base->status == Status::timeout ? -1 : 1;
}

Usage usage_of(const Case& measured) {
  return measured.base && measured.head ? Usage{measured.base->usage, measured.head->usage} : Usage{};
}

}  // namespace whyslow::explain
