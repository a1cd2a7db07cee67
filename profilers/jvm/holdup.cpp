#include "profilers/jvm/holdup.h"

#include <functional>

namespace whyslow::jvm {

const std::vector<Holdup::Part>& Holdup::at(double time) {
  running_.clear();
  self_waking_.clear();
  next_to_wake_ = kNoThread;
  for (std::uint32_t id = 0; id < parts_.size(); ++id) {
    const Thread& thread = trace_.threads[id];
    Part& part = parts_[id] = {.alive = thread.life.contains(time)};
    if (!part.alive) continue;
    part.wait = span_at(thread.waits, time);
    if (part.wait == nullptr) {
      if (!scope_.is_jmh_fork() || id != trace_.main_thread) running_.push_back(id);
    } else if (scope_.includes(id, part.wait->stack)) {
      // The JDK's reaper thread waits for a child on behalf of the code that should get the blame.
      if (!part.wait->depends_on_thread() && part.wait->state != Wait::State::child) self_waking_.push_back(id);
      const bool is_sooner = next_to_wake_ == kNoThread || part.wait->end < parts_[next_to_wake_].wait->end;
      if (part.wait->state == Wait::State::lock && is_sooner) next_to_wake_ = id;
    }
  }

  unaccounted_ = 0;
  in_benchmark_ = !scope_.is_jmh_fork();
  if (!trace_.client_waits) {
    pass_from_timed_threads();
  } else if (const ClientWait* wait = span_at(*trace_.client_waits, time)) {
    pass_from_client(wait->share);
  }
  for (std::uint32_t id = 0; id < parts_.size(); ++id) {
    const Wait* wait = parts_[id].wait;
    if (wait != nullptr && wait->state == Wait::State::lock && scope_.includes(id, wait->stack))
      pass(id, 1, &Part::held);
  }
  return parts_;
}

void Holdup::pass_from_timed_threads() {
  const std::vector<std::uint32_t>& timed = scope_.timed_threads();
  const double share = 1.0 / static_cast<double>(std::max<std::size_t>(1, timed.size()));
  if (in_benchmark_ && (timed.empty() || !parts_[timed.front()].alive)) {
    // The JVM runs on after main has returned, until its other threads end.
    if (!pass_to_likely_wakers(Wait{trace_.program}, 1, &Part::elapsed)) unaccounted_ = 1;
  }
  for (const std::uint32_t id : timed) {
    const Part& part = parts_[id];
    if (!part.alive || (part.wait != nullptr && !scope_.includes(id, part.wait->stack))) continue;
    in_benchmark_ = true;
    pass(id, share, &Part::elapsed);
  }
}

// Only to threads that take work from others, if the server has any: the rest would get what is due to the network.
void Holdup::pass_from_client(double amount) {
  for (const std::vector<std::uint32_t>* threads : {&running_, &self_waking_}) {
    chosen_.clear();
    for (const std::uint32_t id : *threads) {
      const Wait* wait = parts_[id].wait;
      const bool is_at_work = wait == nullptr || (!wait->may_be_for_work() && wait->state != Wait::State::other);
      if (is_at_work && (!trace_.threads[id].in_background || !has_workers_)) chosen_.push_back(id);
    }
    for (const std::uint32_t id : chosen_) parts_[id].elapsed += amount / static_cast<double>(chosen_.size());
    if (!chosen_.empty()) return;
  }
}

void Holdup::pass(std::uint32_t thread, double amount, double Part::*account) {
  constexpr int kLongestChain = 8;  // A previous owner may itself be in the queue, so chains can loop.
  for (int step = 0; parts_[thread].wait != nullptr && parts_[thread].wait->depends_on_thread(); ++step) {
    const Wait& wait = *parts_[thread].wait;
    if (step < kLongestChain && wait.waker != kNoThread && parts_[wait.waker].alive) {
      thread = wait.waker;
    } else if (pass_to_likely_wakers(wait, amount, account)) {
      return;
    } else {
      break;
    }
  }
  parts_[thread].*account += amount;
}

bool Holdup::pass_to_likely_wakers(const Wait& wait, double amount, double Part::*account) {
  const auto choose = [&](auto is_likely) {
    chosen_.clear();
    for (const std::vector<std::uint32_t>* threads : {&running_, &self_waking_}) {
      for (const std::uint32_t id : *threads) {
        const Wait* own = parts_[id].wait;
        if ((own == nullptr || own->end <= wait.end) && is_likely(trace_.threads[id])) chosen_.push_back(id);
      }
      if (!chosen_.empty()) return true;
    }
    return false;
  };
  const auto shares_lock = [&](const Thread& thread) {
    return wait.state == Wait::State::lock && std::ranges::count(thread.locks, wait.lock) > 0;
  };
  if (!choose(shares_lock) && !choose(std::not_fn(&Thread::in_background)) &&
      !choose([](const Thread&) { return true; })) {
    // Nothing runs while a lock is handed over.
    if (next_to_wake_ == kNoThread || parts_[next_to_wake_].wait->end >= wait.end) return false;
    chosen_ = {next_to_wake_};
  }
  for (const std::uint32_t id : chosen_) parts_[id].*account += amount / static_cast<double>(chosen_.size());
  return true;
}

}  // namespace whyslow::jvm
