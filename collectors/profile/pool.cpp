#include "collectors/profile/pool.h"

#include <algorithm>

#include "support/lists.h"

namespace whyslow {
namespace {

void add_quality(CaptureQuality& sum, const CaptureQuality& run) {
  sum.backend = run.backend;
  sum.samples += run.samples;
  sum.lost_samples += run.lost_samples;
  sum.cut_stacks += run.cut_stacks;
  if (sum.unavailable.empty()) sum.unavailable = run.unavailable;
  add_each_once(sum.notes, run.notes);
}

}  // namespace

std::vector<ThreadTimeline> moved_timeline(const Capture& from, std::span<const Sample> merged) {
  absl::flat_hash_map<Sample, Sample> moved;
  for (size_t at = 0; at < merged.size() && !from.timeline.empty(); ++at)
    moved[from.profile.samples()[at]] = merged[at];
  std::vector<ThreadTimeline> timeline = from.timeline;
  for (ThreadTimeline& thread : timeline) {
    for (auto& span : thread.spans) span.sample = moved[span.sample];
  }
  return timeline;
}

void add_lock(std::vector<LockSummary>& locks, const LockSummary& lock) {
  auto entry = std::ranges::find(locks, lock.name, &LockSummary::name);
  if (entry == locks.end()) entry = locks.insert(entry, {.name = lock.name, .type = lock.type});
  entry->waits += lock.waits;
  entry->total_wait_ns += lock.total_wait_ns;
  entry->longest_wait_ns = std::max(entry->longest_wait_ns, lock.longest_wait_ns);
  const auto place =
      std::ranges::upper_bound(locks.begin(), entry, entry->total_wait_ns, std::greater(), &LockSummary::total_wait_ns);
  std::rotate(place, entry, entry + 1);
}

Capture pool(std::span<const Capture> runs) {
  Capture pooled;
  const double scale = 1.0 / static_cast<double>(runs.size());
  for (size_t number = 0; number < runs.size(); ++number) {
    const Capture& run = runs[number];
    const auto merged = pooled.profile.merge(run.profile, {scale, {{std::string(label::run), std::to_string(number)}}});
    if (number == 0) pooled.timeline = moved_timeline(run, merged);
    add_quality(pooled.quality, run.quality);
    for (LockSummary lock : run.locks) {
      lock.waits *= scale;
      lock.total_wait_ns *= scale;
      add_lock(pooled.locks, lock);
    }
  }
  return pooled;
}

}  // namespace whyslow
