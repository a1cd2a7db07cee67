#pragma once

#include <deque>
#include <span>

#include "profilers/launch/footprint.h"
#include "workflows/measure/round.h"
#include "workflows/measure/workloads.h"

// Running the sides at once on one processor, where each meets the same machine. It is known as duet benchmarking.
namespace whyslow {

// Whether the warm-up shows sides that cannot meet, and that are close enough for it to help. There is a footprint for
// each side.
bool may_run_together(const Workload& workload, const Round& warm_up, const std::deque<launch::Footprint>& footprints);

// The sides are started in the given order.
Round run_together(const Workload& workload, std::span<const std::size_t> sides);

// Whether every score is about what it was alone. It is not where a side sleeps, works until a deadline, or needs the
// caches to itself.
bool agrees_with_warm_up(const Round& together, const Round& warm_up);

}  // namespace whyslow
