#include "profilers/wall/holdup.h"

#include <algorithm>

namespace whyslow::profilers {

void Holdup::clear() {
  threads_.clear();
  active_.clear();
  next_owner_.reset();
}

void Holdup::add(Thread thread) {
  if (thread.doing < Doing::awaits_thread) active_.push_back(threads_.size());
  if (thread.lock != StringId::empty && (!next_owner_ || thread.wait_end < threads_[*next_owner_].wait_end))
    next_owner_ = threads_.size();
  threads_.push_back(std::move(thread));
}

void Holdup::pass_from(std::size_t thread, double amount, std::span<double> shares, std::span<double> guessed) {
  constexpr std::size_t kLongestChain = 16;  // Following every waiter through a long queue takes quadratic time.
  const Thread& waiter = threads_[thread];
  auto awaited = waiter.awaited;
  const auto is_in_chain = [&](std::size_t other) { return std::ranges::count(chain_, other) > 0; };
  awaited.erase(std::remove_if(awaited.begin(), awaited.end(), is_in_chain), awaited.end());
  if (!awaited.empty() && chain_.size() < kLongestChain) {
    chain_.push_back(thread);
    for (const std::size_t next : awaited)
      pass_from(next, amount / static_cast<double>(awaited.size()), shares, guessed);
    chain_.pop_back();
    return;
  }
  const bool has_waker = waiter.doing == Doing::awaits_thread || waiter.is_event_loop;
  if (!has_waker || !pass_to_likeliest_wakers(waiter, amount, shares)) shares[thread] += amount;
  if (has_waker && !guessed.empty()) pass_to_likeliest_wakers(waiter, amount, guessed);
}

bool Holdup::pass_from_outside(double amount, std::span<double> shares) const {
  return pass_to_likeliest_wakers({.wait_end = std::numeric_limits<double>::infinity()}, amount, shares);
}

std::optional<Holdup::Rank> Holdup::rank_as_waker(const Thread& thread, const Thread& waiter) {
  if (thread.wait_end > waiter.wait_end) return std::nullopt;
  if (waiter.is_event_loop && thread.doing != Doing::running) return std::nullopt;
  // A wait that can end by itself, beside a sleeper, is taken for two unrelated timers.
  if (waiter.has_timeout && thread.doing == Doing::sleeps) return std::nullopt;
  const bool uses_the_lock = waiter.lock != StringId::empty && std::ranges::count(thread.locks, waiter.lock) > 0;
  return Rank{!uses_the_lock, uses_the_lock ? Role::takes_work : thread.role,
              std::min(thread.doing, Doing::awaits_outside)};
}

bool Holdup::pass_to_likeliest_wakers(const Thread& waiter, double amount, std::span<double> shares) const {
  std::optional<Rank> best;
  absl::InlinedVector<std::size_t, 8> wakers;
  for (const std::size_t thread : active_) {
    const auto rank = rank_as_waker(threads_[thread], waiter);
    if (!rank || (best && *rank > *best)) continue;
    if (rank != best) wakers.clear();
    best = rank;
    wakers.push_back(thread);
  }
  // Nothing runs while a lock is handed over.
  if (wakers.empty() && next_owner_ && threads_[*next_owner_].wait_end < waiter.wait_end) wakers = {*next_owner_};
  for (const std::size_t thread : wakers) shares[thread] += amount / static_cast<double>(wakers.size());
  return !wakers.empty();
}

}  // namespace whyslow::profilers
