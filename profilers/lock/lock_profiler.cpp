#include "profilers/lock/lock_profiler.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/profile/pool.h"
#include "support/text.h"

namespace whyslow::profilers {
namespace {

enum LockValue : std::size_t { kWaited, kWaits, kHeld };

std::string_view name_of(agent::LockType type) {
  return std::array{"mutex", "rwlock", "spinlock", "semaphore", "futex"}[index(type)];
}

// Condition variables, futures and parked threads wait on raw futexes too, but for an event and not for a lock.
bool waits_for_event(const Profile& profile, StackId stack) {
  constexpr std::string_view kSigns[] = {
      "Condvar", "CondVar::", "::park", "Parker", "__future_base", "__atomic_futex_unsigned", "Mutex::Await"};
  return std::ranges::any_of(profile.frames_of(stack), [&](FrameId frame) {
    return std::ranges::any_of(kSigns, [&](std::string_view sign) { return contains(profile.function(frame), sign); });
  });
}

std::string_view innermost_own_function(const Profile& profile, StackId stack) {
  for (; stack != StackId::root; stack = profile.node(stack).parent) {
    const std::string_view function = profile.function(profile.node(stack).frame);
    const auto has_prefix = [&](std::string_view prefix) { return function.starts_with(prefix); };
    if (std::ranges::none_of(std::array{"std::", "<std::", "core::", "__", "syscall", "absl::", "boost::", "["},
                             has_prefix))
      return function;
  }
  return "unnamed code";
}

}  // namespace

LockProfiler::LockProfiler(Target& target, std::uint64_t start)
    : builder_(target, {sample_type::lock_wait, sample_type::lock_waits, sample_type::lock_held}), start_(start) {
  builder_.quality.backend = "agent";
}

// A global lock is known by its variable. Locks on the heap are grouped by the stack that first met them, so that a
// million objects with a mutex each are one entry.
std::size_t LockProfiler::number_of(const AgentRecord& record, StackId stack) {
  constexpr std::size_t kMostAddresses = 100'000;
  if (by_address_.size() > kMostAddresses) by_address_.clear();
  const auto [known, is_new] = by_address_.try_emplace(std::pair(record.pid, record.subject), locks_.size());
  if (!is_new) return known->second;
  const unwind::Location variable = builder_.target.find_variable(record.pid, record.subject);
  if (variable.module == nullptr) known->second = by_first_stack_.try_emplace(stack, locks_.size()).first->second;
  if (known->second == locks_.size()) locks_.push_back({record.lock_type, variable});
  return known->second;
}

void LockProfiler::add(const AgentRecord& record) {
  if (record.amount == 0 || record.time <= start_) return;
  const Sample place = builder_.place(builder_.target.observe(record));
  const std::size_t number = number_of(record, place.stack);
  const Sample sample = builder_.labelled(place, label::lock, std::to_string(number));
  if (record.kind == agent::RecordKind::lock_held) return builder_.profile.add(sample, kHeld, record.weight);
  const double waited = std::min(record.amount, record.time - start_),
               weight = record.weight * (waited / record.amount);
  builder_.profile.add(sample, std::array{weight, weight / waited, 0.0});
  locks_[number].longest_wait_ns = std::max(locks_[number].longest_wait_ns, waited);
}

Capture LockProfiler::finish() {
  const Profile numbered = builder_.name(builder_.profile).profile;
  const auto lock_of = [&](const Sample& sample) {
    return parse_number<size_t>(numbered.label(sample.labels, label::lock)).value_or(0);
  };
  std::vector<LockSummary> summaries(locks_.size());
  std::vector<double> held(locks_.size());
  std::vector<size_t> kept;
  for (size_t at = 0; at < numbered.samples().size(); ++at) {
    const Sample& sample = numbered.samples()[at];
    const Lock& lock = locks_[lock_of(sample)];
    if (lock.type == agent::LockType::futex && waits_for_event(numbered, sample.stack)) continue;
    kept.push_back(at);
    held[lock_of(sample)] += numbered.value(at, kHeld);
    LockSummary& summary = summaries[lock_of(sample)];
    summary.waits += numbered.value(at, kWaits);
    summary.total_wait_ns += numbered.value(at, kWaited);
    if (!summary.name.empty() || summary.total_wait_ns == 0) continue;
    summary.type = name_of(lock.type);
    summary.longest_wait_ns = lock.longest_wait_ns;
    if (lock.variable.module != nullptr) summary.name = lock.variable.module->variable_at(lock.variable.address);
    if (summary.name.empty()) summary.name = fmt::format("lock in {}", innermost_own_function(numbered, sample.stack));
  }

  Capture capture{numbered.without_samples(numbered.types()), builder_.quality};
  for (const size_t at : kept) {
    const Sample& sample = numbered.samples()[at];
    const LockSummary& summary = summaries[lock_of(sample)];
    if (summary.name.empty()) continue;
    // Holders know only roughly how long others waited, so they share the waiters' own total.
    const double held_here = numbered.value(at, kHeld);
    const double caused = held_here > 0 ? summary.total_wait_ns * held_here / held[lock_of(sample)] : 0;
    capture.profile.add({sample.stack, capture.profile.with_label(sample.labels, label::lock, summary.name)},
                        std::array{numbered.value(at, kWaited), numbered.value(at, kWaits), caused});
  }
  for (const LockSummary& summary : summaries) {
    if (!summary.name.empty()) add_lock(capture.locks, summary);
  }
  return capture;
}

}  // namespace whyslow::profilers
