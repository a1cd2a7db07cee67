#include "profilers/jvm/capture_writer.h"

#include <fmt/core.h>

#include <utility>

#include "collectors/profile/jvm_marks.h"
#include "collectors/profile/pool.h"
#include "collectors/profile/wait_marks.h"
#include "profilers/jvm/thread_lives.h"

namespace whyslow::jvm {
namespace {

constexpr std::string_view kCompilerFrame = "[jit]";
constexpr std::string_view kOwnerLabel = "owner";
constexpr std::string_view kRunningState = "running";

std::vector<SampleType> sample_types_of(ProfileKind kind) {
  using namespace sample_type;
  if (kind == ProfileKind::cpu) return {cpu};
  if (kind == ProfileKind::wall) return {wall, elapsed};
  if (kind == ProfileKind::lock) return {lock_wait, lock_waits, lock_held};
  return {alloc_bytes, alloc_count};
}

std::string marker_of(const Wait& wait) { return fmt::format("[{}]", name_of(wait.state)); }

}  // namespace

Sample CaptureWriter::sample_at(const Place& place, std::string_view marker) {
  Profile& stacks = scope_.shown_stacks();
  Sample sample{scope_.shown(place.stack)};
  if (marker.empty() && sample.stack == StackId::root) marker = kUnsampledFrame;
  if (!marker.empty()) sample.stack = stacks.push(sample.stack, stacks.intern(Frame{stacks.intern(marker)}));
  if (place.thread != kNoThread) sample = labelled(sample, label::thread, trace_.threads[place.thread].name);
  return labelled(sample, label::phase, place.phase);
}

Sample CaptureWriter::labelled(Sample sample, std::string_view key, std::string_view value) {
  const auto [entry, is_new] = labels_.try_emplace({sample.labels, key, value});
  if (is_new) entry->second = scope_.shown_stacks().with_label(sample.labels, key, value);
  return {sample.stack, entry->second};
}

void CaptureWriter::add(ProfileKind kind, Sample sample, const std::array<double, 3>& values) {
  std::array<double, 3>& sums = sums_[index(kind)][{sample.stack, sample.labels}];
  for (std::size_t type = 0; type < sums.size(); ++type) sums[type] += values[type];
}

void CaptureWriter::add_time(Sample sample, std::string_view state, const Costs& costs, double cpu_ns) {
  if (cpu_ns > 0) add(ProfileKind::cpu, sample, {cpu_ns});
  if (costs.wall > 0) {
    const Sample in_state = labelled(sample, label::state, state);
    const double guessed = std::min(costs.guessed, costs.elapsed);
    add(ProfileKind::wall, in_state, {costs.wall, costs.elapsed - guessed});
    if (guessed > 0) add(ProfileKind::wall, labelled(in_state, kWakerLabel, kGuessedWaker), {0, guessed});
  }
  if (costs.held > 0) add(ProfileKind::lock, sample, {0, 0, costs.held});
}

void CaptureWriter::add_running(const StackCost& cost, std::string_view phase) {
  const Place place{cost.thread, cost.stack, phase};
  if (!includes(place)) return;
  if (cost.kind == StackCost::Kind::blocked)
    return add_waiting(place, {.state = state_when_blocked(trace_.function_of(cost.stack))}, cost.costs);
  const std::array<std::string_view, 4> markers{"", kKernelFrame, kUnsampledFrame, kInlinedCodeFrame};
  add_time(sample_at(place, markers[index(cost.kind)]), kRunningState, cost.costs, cost.cpu);
}

void CaptureWriter::add_waiting(const Place& place, const Wait& wait, const Costs& costs) {
  if (includes(place)) add_time(sample_at(place, marker_of(wait)), name_of(wait.state), costs, 0);
}

void CaptureWriter::add_lock_wait(const Place& place, const Wait& wait, double waited_ns) {
  if (!includes(place)) return;
  const std::string_view name = trace_.stacks.text(wait.lock);
  Sample sample = labelled(sample_at(place), label::lock, name);
  if (wait.waker != kNoThread) sample = labelled(sample, kOwnerLabel, trace_.threads[wait.waker].name);
  add(ProfileKind::lock, sample, {waited_ns, 1});
  const bool is_shared = name.find("ReadWrite") != std::string_view::npos || name.ends_with("StampedLock");
  const bool counts_permits = name.find("Semaphore") != std::string_view::npos;
  const char* type = wait.on_monitor ? "monitor" : is_shared ? "rwlock" : counts_permits ? "semaphore" : "mutex";
  add_lock(locks_, {std::string(name), type, 1, waited_ns, waited_ns});
}

void CaptureWriter::add_allocation(const Place& place, const Allocation& allocation) {
  if (includes(place)) add(ProfileKind::alloc, sample_at(place), {allocation.bytes, allocation.objects});
}

void CaptureWriter::add_collection(const Place& place, const Costs& costs, double cpu_ns) {
  if (includes(place)) add_time(sample_at(place, kGcFrame), name_of(Wait::State::gc), costs, cpu_ns);
}

void CaptureWriter::add_compiling(std::string_view phase, double cpu_ns) {
  add_time(labelled(sample_at({.phase = phase}, kCompilerFrame), label::thread, "JIT compilers"), {}, {}, cpu_ns);
}

void CaptureWriter::add_span(const Place& place, const Wait* wait, Interval span) {
  if (!includes(place)) return;
  const Sample sample = labelled(sample_at(place, wait != nullptr ? marker_of(*wait) : ""), label::state,
                                 wait != nullptr ? name_of(wait->state) : kRunningState);
  add(ProfileKind::wall, sample, {});
  if (std::exchange(timeline_thread_, place.thread) != place.thread)
    timeline_.push_back({trace_.threads[place.thread].name});
  auto& spans = timeline_.back().spans;
  const bool continues = !spans.empty() && spans.back().end_ns >= span.start - 1 &&
                         spans.back().sample.stack == sample.stack && spans.back().sample.labels == sample.labels;
  if (!continues) spans.push_back({.start_ns = span.start, .sample = sample});
  spans.back().end_ns = span.end;
}

Captures CaptureWriter::finish() {
  Captures captures;
  for (const ProfileKind kind : kProfileKinds) {
    const std::vector<SampleType> types = sample_types_of(kind);
    Profile& profile = captures[kind].profile = scope_.shown_stacks();
    profile.merge(Profile(types), {});
    std::vector<std::pair<Sums::key_type, Sums::mapped_type>> sorted(sums_[index(kind)].begin(),
                                                                     sums_[index(kind)].end());
    std::ranges::sort(sorted);
    for (const auto& [key, values] : sorted)
      profile.add({key.first, key.second}, std::span(values).first(types.size()));
  }
  captures[ProfileKind::lock].locks = std::move(locks_);
  captures[ProfileKind::wall].timeline = std::move(timeline_);
  return captures;
}

}  // namespace whyslow::jvm
