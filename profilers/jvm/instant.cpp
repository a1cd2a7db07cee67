#include "profilers/jvm/instant.h"

#include <absl/container/flat_hash_set.h>

#include <limits>

namespace whyslow::jvm {

using profilers::Holdup;

void Instant::move_to(double time) {
  time_ = time;
  waits_.clear();
  holdup_.clear();
  for (std::uint32_t id = 0; id < trace_.threads.size(); ++id) {
    waits_.push_back(is_alive(id) ? span_at(trace_.threads[id].waits, time) : nullptr);
    holdup_.add(described(id));
  }
  elapsed_.assign(waits_.size(), 0);
  held_.assign(waits_.size(), 0);
  is_unexplained_ = false;
  in_benchmark_ = !scope_.is_jmh_fork();
  if (!trace_.client_waits) {
    pass_from_timed_threads();
  } else if (const ClientWait* wait = span_at(*trace_.client_waits, time)) {
    holdup_.pass_from_outside(wait->share, elapsed_);
  }
  find_guesses();
  for (std::uint32_t id = 0; id < waits_.size(); ++id) {
    const Wait* wait = waits_[id];
    if (wait != nullptr && wait->state == Wait::State::lock && scope_.includes(id, wait->stack))
      holdup_.pass_from(id, 1, held_);
  }
}

Holdup::Doing Instant::doing_of(std::uint32_t thread) {
  using enum Holdup::Doing;
  const Wait* wait = waits_[thread];
  const bool is_server = trace_.client_waits.has_value();
  if (wait != nullptr && wait->depends_on_thread()) return awaits_thread;
  if (!is_alive(thread) || (scope_.is_jmh_fork() && thread == trace_.main_thread)) return nothing;
  // A server's background threads would get the time in which a message is on its way.
  if (is_server && has_workers_ && trace_.threads[thread].in_background()) return nothing;
  if (wait == nullptr) return running;
  if (is_server && (wait->may_be_for_work() || wait->state == Wait::State::other)) return nothing;
  // The JDK's reaper thread waits for a child on behalf of the code that should get the blame.
  return wait->state != Wait::State::child && scope_.includes(thread, wait->stack) ? awaits_outside : nothing;
}

Holdup::Thread Instant::described(std::uint32_t thread) {
  Holdup::Thread described{
      .doing = doing_of(thread), .role = trace_.threads[thread].role, .locks = trace_.threads[thread].locks};
  const Wait* wait = waits_[thread];
  if (wait == nullptr) return described;
  described.wait_end = wait->end;
  if (wait->waker != kNoThread && is_alive(wait->waker)) described.awaited = {wait->waker};
  if (scope_.includes(thread, wait->stack)) described.lock = wait->lock;
  return described;
}

void Instant::pass_from_timed_threads() {
  const std::vector<std::uint32_t>& timed = scope_.timed_threads();
  // The JVM runs on after main has returned, until its other threads end.
  if (in_benchmark_ && (timed.empty() || !is_alive(timed.front())))
    is_unexplained_ = !holdup_.pass_from_outside(1, elapsed_);
  for (const std::uint32_t id : timed) {
    if (!is_alive(id) || (waits_[id] != nullptr && !scope_.includes(id, waits_[id]->stack))) continue;
    in_benchmark_ = true;
    holdup_.pass_from(id, 1.0 / static_cast<double>(timed.size()), elapsed_);
  }
}

// By its wait, or else by the next look at it.
StringId Instant::task_of(std::uint32_t thread) {
  if (waits_[thread] != nullptr) return scope_.task_of(waits_[thread]->stack);
  const Thread& running = trace_.threads[thread];
  const auto& samples = running.in_java.empty() ? running.at_safepoint : running.in_java;
  if (samples.empty()) return {};
  return scope_.task_of(
      std::ranges::lower_bound(samples.begin(), samples.end() - 1, time_, {}, &StackSample::time)->stack);
}

// No event says who wakes a parked thread. That does not matter where all that could do so are at the same task.
void Instant::find_guesses() {
  guessed_ = elapsed_;
  std::optional<double> awaited_until;
  for (const std::uint32_t id : scope_.timed_threads()) {
    guessed_[id] = 0;
    if (waits_[id] != nullptr) awaited_until = std::max(awaited_until.value_or(0), waits_[id]->end);
  }
  for (const Wait* wait : waits_) {
    if (wait != nullptr && wait->waker != kNoThread) guessed_[wait->waker] = 0;
  }
  if (std::ranges::none_of(guessed_, std::identity())) return;
  const double deadline = awaited_until.value_or(std::numeric_limits<double>::infinity());
  absl::flat_hash_set<StringId> tasks;
  for (std::uint32_t id = 0; id < waits_.size(); ++id) {
    if (doing_of(id) < Holdup::Doing::awaits_thread && (waits_[id] == nullptr || waits_[id]->end <= deadline))
      tasks.insert(task_of(id));
  }
  tasks.erase(StringId::empty);
  for (std::uint32_t id = 0; id < waits_.size(); ++id) {
    if (guessed_[id] > 0 && tasks.size() == tasks.count(task_of(id))) guessed_[id] = 0;
  }
}

}  // namespace whyslow::jvm
