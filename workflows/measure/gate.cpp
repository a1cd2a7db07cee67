#include "workflows/measure/gate.h"

#include <algorithm>

#include "support/lists.h"
#include "support/phrases.h"
#include "support/progress.h"
#include "support/text.h"
#include "support/words.h"

namespace whyslow {
namespace {

// A regression whose interval still reaches inside the threshold has neither passed the gate nor tripped it.
bool is_undecided(const Case& entry) {
  if (entry.secondary || entry.direction_assumed || !entry.base || !entry.head) return false;
  return entry.base->status == Status::ok && entry.head->status == Status::ok &&
         (entry.verdict == Verdict::inconclusive || (entry.verdict == Verdict::regressed && !entry.trips_gate));
}

std::vector<Gate> gates_tripped_by(const Case& entry) {
  if (entry.trips_gate && has_failed(entry)) return {kGates.begin(), kGates.end()};
  std::vector<Gate> gates;
  if (entry.trips_gate) gates.push_back(gate_of_score(entry));
  for (const MemoryChange& change : entry.memory_changes) {
    if (change.head > change.base) add_once(gates, contains(change.metric, "alloc") ? Gate::allocations : Gate::memory);
  }
  if (is_undecided(entry)) gates.push_back(Gate::inconclusive);
  return gates;
}

}  // namespace

Gate gate_of_score(const Case& entry) {
  // As Go, JMH and Google Benchmark name them.
  if (is_one_of(entry.metric, "peak_memory max_bytes_used net_heap_growth")) return Gate::memory;
  const bool is_allocation = is_one_of(entry.unit, "allocs/op B/op") || contains(entry.metric, "gc.alloc.") ||
                             entry.metric == "total_allocated_bytes";
  return entry.secondary && is_allocation ? Gate::allocations : Gate::time;
}

Result with_gate(Result result, const std::vector<Gate>& chosen) {
  result.gate = chosen;
  for (Case& entry : result.cases) {
    if (entry.would_trip.empty()) entry.would_trip = gates_tripped_by(entry);
    entry.trips_gate = std::ranges::find_first_of(entry.would_trip, chosen) != entry.would_trip.end();
  }
  return result;
}

ExitStatus exit_status_of(const Result& result, bool fail_on_regression) {
  const std::vector<Case>& cases = result.cases;
  if (const std::size_t count = std::ranges::count(cases, true, &Case::trips_gate); count > 0) {
    if (fail_on_regression) {
      progress::note("the gate fails for " +
                     first_and_more(case_title(*std::ranges::find(cases, true, &Case::trips_gate)), count));
      return ExitStatus::gate_tripped;
    }
    if (result.gate != std::vector{Gate::time}) progress::note("the gate fails a job only with --fail-on-regression");
  }
  return std::ranges::any_of(cases, has_failed) ? ExitStatus::benchmark_failed : ExitStatus::done;
}

}  // namespace whyslow
