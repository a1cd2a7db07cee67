#include "profilers/wall/elapsed.h"

#include <algorithm>

#include "profilers/wall/holdup.h"

namespace whyslow::profilers {
namespace {

using Doing = Holdup::Doing;

Doing doing_of(const Wait& wait) {
  if (wait.state == State::running) return Doing::running;
  if (wait.state == State::sleep) return Doing::sleeps;
  if (wait.peer == Peer::partner) return Doing::awaits_server;
  return waits_for_benchmark(wait) ? Doing::awaits_thread : Doing::awaits_outside;
}

std::optional<size_t> position_of(std::span<const ThreadNow> threads, pid_t tid) {
  const auto found = std::ranges::lower_bound(threads, tid, {}, &ThreadNow::tid);
  return found != threads.end() && found->tid == tid ? std::optional<size_t>(found - threads.begin()) : std::nullopt;
}

Holdup::Thread described(const ThreadNow& thread, std::span<const ThreadNow> threads) {
  const Wait& wait = thread.wait;
  Holdup::Thread described{.doing = doing_of(wait),
                           .has_timeout = wait.has_timeout,
                           .is_event_loop = wait.state == State::poll && wait.peer != Peer::none};
  if (!waits_for_others(wait.state)) return described;
  if (const auto waker = position_of(threads, thread.waker)) {
    described.awaited = {*waker};
  } else if (wait.state == State::child) {
    for (size_t at = 0; at < threads.size(); ++at) {
      if (threads[at].parent_pid == thread.pid && threads[at].tid == threads[at].pid) described.awaited.push_back(at);
    }
  }
  return described;
}

template <typename Chosen>
std::vector<double> equal_shares(std::span<const ThreadNow> threads, Chosen chosen) {
  const auto count = static_cast<double>(std::ranges::count_if(threads, chosen));
  std::vector<double> shares;
  for (const ThreadNow& thread : threads) shares.push_back(chosen(thread) ? 1 / count : 0);
  return shares;
}

}  // namespace

std::vector<double> share_instant(std::span<const ThreadNow> threads, pid_t main_thread, std::span<double> guessed) {
  const auto main = position_of(threads, main_thread);
  if (main && threads[*main].wait.state == State::sleep) {
    // It may be pacing itself, or polling for the others to finish. Nothing tells the two apart.
    return equal_shares(threads, [&](const ThreadNow& thread) {
      return thread.tid == main_thread || doing_of(thread.wait) <= Doing::awaits_server;
    });
  }
  Holdup holdup;
  for (const ThreadNow& thread : threads) holdup.add(described(thread, threads));
  std::vector<double> shares(threads.size());
  if (main) {
    holdup.pass_from(*main, 1, shares, guessed);
  } else if (!holdup.pass_from_outside(1, shares)) {
    return equal_shares(threads, [](const ThreadNow&) { return true; });
  }
  return shares;
}

std::vector<double> share_instant_of_servers(std::span<const ThreadNow> threads) {
  Holdup holdup;
  for (const ThreadNow& thread : threads) {
    holdup.add({.doing = waits_for_benchmark(thread.wait) ? Doing::nothing : doing_of(thread.wait),
                .role = thread.in_background ? Holdup::Role::background : Holdup::Role::takes_work});
  }
  std::vector<double> shares(threads.size());
  holdup.pass_from_outside(1, shares);
  return shares;
}

}  // namespace whyslow::profilers
