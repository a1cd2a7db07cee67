#pragma once

#include <span>

#include "collectors/profile/capture.h"

namespace whyslow {

// Joins runs of one kind. Values become the mean for one run, and each sample gets its run's label. The timeline is
// that of the first run.
Capture pool(std::span<const Capture> runs);

// Carries a timeline over to the profile that `from` was merged into; `merged` is what Profile::merge returned.
std::vector<ThreadTimeline> moved_timeline(const Capture& from, std::span<const Sample> merged);

// Adds a lock's waits to the entry of the same name, and keeps the longest total first.
void add_lock(std::vector<LockSummary>& locks, const LockSummary& lock);

}  // namespace whyslow
