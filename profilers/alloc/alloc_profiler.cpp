#include "profilers/alloc/alloc_profiler.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace whyslow::profilers {
namespace {

// While collecting, what was seen is kept apart from what it stands for. Only the second is fitted to the totals.
enum CollectedValue : std::size_t {
  kSeenBytes,
  kSeenCount,
  kInferredBytes,
  kInferredCount,
  kMappedBytes,
  kCollectedValues
};
enum AllocValue : std::size_t { kBytes, kCount, kPeak, kExit, kMapped };

std::array<double, 2> exact_totals(const agent::Ring& ring) {
  std::array<double, 2> totals{};
  for (const auto& counted : std::span(ring.totals, std::min(ring.totals_in_use + 1, agent::kTotalsCount))) {
    totals[kBytes] += static_cast<double>(counted.bytes);
    totals[kCount] += static_cast<double>(counted.count);
  }
  return totals;
}

}  // namespace

AllocProfiler::AllocProfiler(Target& target, const agent::Ring& ring)
    : builder_(target, std::vector<SampleType>(kCollectedValues)), ring_(ring), totals_before_(exact_totals(ring)) {
  builder_.quality.backend = "agent";
}

void AllocProfiler::add(const AgentRecord& record) {
  using agent::RecordKind;
  if (record.kind == RecordKind::allocated || record.kind == RecordKind::mapped) add_allocation(record);
  if (record.kind == RecordKind::freed) live_.free(record.pid, record.subject);
  if (record.kind == RecordKind::unmapped) live_.unmap(record.pid, record.subject, record.subject + record.amount);
  // Libraries' destructors run after the agent's and still free, so a heap ends only when another program starts.
  if (record.kind == RecordKind::ended && record.subject == 0) exited_.push_back(record.pid);
  if (record.kind != RecordKind::started && record.kind != RecordKind::forked) return;
  exited_.push_back(record.pid);  // Its image before an exec.
  for (const pid_t pid : std::exchange(exited_, {})) live_.end_process(pid);
}

void AllocProfiler::add_allocation(const AgentRecord& record) {
  const auto size = static_cast<double>(record.amount);
  // Samples are a Poisson process over bytes, which meets a block with this chance.
  const double chance = -std::expm1(-std::max(size, 1.0) / std::max<double>(record.weight, 1));
  const double others = 1 / chance - 1, estimate = size / chance;
  const bool mapped = record.kind == agent::RecordKind::mapped;
  Sample place = builder_.place(builder_.target.observe(record));
  if (mapped) place = builder_.below(place, "[mmap]");
  builder_.profile.add(place, std::array{size, 1.0, size * others, others, mapped ? estimate : 0});
  lost_track_ |= record.subject == 0;
  if (record.subject != 0) live_.allocate(record.pid, record.subject, place, record.amount, estimate);
}

Capture AllocProfiler::finish() {
  const Profile& collected = builder_.profile;
  Profile profile =
      collected.without_samples({sample_type::alloc_bytes, sample_type::alloc_count, sample_type::live_at_peak,
                                 sample_type::live_at_exit, sample_type::mapped_bytes});
  const auto totals = exact_totals(ring_);
  for (const size_t type : {kBytes, kCount}) {
    const double unseen = std::max(0.0, totals[type] - totals_before_[type] - collected.total(kSeenBytes + type));
    const double inferred = collected.total(kInferredBytes + type);
    // Far more than the samples can stand for means that samples were lost.
    constexpr double kLargestFit = 3;
    const double fit = inferred > 0 ? std::min(unseen / inferred, kLargestFit) : 0;
    for (size_t at = 0; at < collected.samples().size(); ++at) {
      profile.add(collected.samples()[at], type,
                  collected.value(at, kSeenBytes + type) + fit * collected.value(at, kInferredBytes + type));
    }
    if (const double rest = unseen - fit * inferred; rest >= 0.5) {
      profile.add({unwind::push_marker(profile, StackId::root, kUnsampledFrame)}, type, rest);
    }
  }
  for (size_t at = 0; at < collected.samples().size(); ++at)
    profile.add(collected.samples()[at], kMapped, collected.value(at, kMappedBytes));
  live_.end_all();
  for (const auto& [place, bytes] : live_.at_peak()) profile.add(place, kPeak, std::max(0.0, std::round(bytes)));
  for (const auto& [place, bytes] : live_.at_exit()) profile.add(place, kExit, std::round(bytes));
  if (lost_track_)
    builder_.quality.notes.emplace_back("too many sampled blocks were live at once, so live memory is a lower bound");
  return {builder_.name(profile).profile, builder_.quality};
}

}  // namespace whyslow::profilers
