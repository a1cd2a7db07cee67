#include "profilers/wall/elapsed.h"

#include <algorithm>

namespace whyslow::profilers {
namespace {

bool runs(const ThreadNow& thread) { return thread.wait.state == State::running; }
bool waits_for_server(const ThreadNow& thread) { return thread.wait.peer == Peer::partner; }

class InstantSharer {
 public:
  explicit InstantSharer(std::span<const ThreadNow> threads)
      : shares(threads.size()), threads_(threads), on_path_(threads.size()) {}

  void start_at(pid_t main_thread) {
    const ThreadNow* main = find(main_thread);
    if (main == nullptr) {
      if (!share_with_active(1, false)) share_among(1, [](const ThreadNow&) { return true; });
    } else if (main->wait.state == State::sleep) {
      // It may be pacing itself, or polling for the others to finish. Nothing tells the two apart.
      share_among(1,
                  [&](const ThreadNow& thread) { return &thread == main || runs(thread) || waits_for_server(thread); });
    } else {
      pass_to(*main, 1);
    }
  }

  void start_at_servers() {
    for (const bool in_background : {false, true}) {
      const auto is_candidate = [=](const ThreadNow& thread) {
        return thread.in_background == in_background && !waits_for_benchmark(thread.wait);
      };
      if (share_among(1, [&](const ThreadNow& thread) { return is_candidate(thread) && runs(thread); }) ||
          share_among(1, is_candidate)) {
        return;
      }
    }
  }

  std::vector<double> shares;

 private:
  size_t position(const ThreadNow& thread) const { return &thread - threads_.data(); }

  const ThreadNow* find(pid_t tid) const {
    const auto found = std::ranges::lower_bound(threads_, tid, {}, &ThreadNow::tid);
    return found != threads_.end() && found->tid == tid ? &*found : nullptr;
  }

  template <typename Chosen>
  bool share_among(double share, Chosen chosen) {
    const auto count = std::ranges::count_if(threads_, chosen);
    for (const ThreadNow& thread : threads_) {
      if (chosen(thread)) shares[position(thread)] += share / count;
    }
    return count > 0;
  }

  // The waker is unknown. Threads that run are the likeliest; a sleeper counts only if the wait cannot end by itself.
  bool share_with_active(double share, bool has_timeout) {
    return share_among(share, runs) || share_among(share, waits_for_server) ||
           share_among(share, [&](const ThreadNow& thread) {
             return !waits_for_benchmark(thread.wait) && (!has_timeout || thread.wait.state != State::sleep);
           });
  }

  std::vector<const ThreadNow*> awaited_by(const ThreadNow& waiter) const {
    std::vector<const ThreadNow*> awaited;
    if (const ThreadNow* waker = find(waiter.waker)) {
      awaited.push_back(waker);
    } else if (waiter.wait.state == State::child) {
      for (const ThreadNow& thread : threads_) {
        if (thread.parent_pid == waiter.pid && thread.tid == thread.pid) awaited.push_back(&thread);
      }
    }
    std::erase_if(awaited, [&](const ThreadNow* thread) { return on_path_[position(*thread)]; });
    return awaited;
  }

  void pass_to(const ThreadNow& thread, double share) {
    const size_t at = position(thread);
    const auto awaited = waits_for_others(thread.wait.state) ? awaited_by(thread) : std::vector<const ThreadNow*>();
    on_path_[at] = true;
    for (const ThreadNow* next : awaited) pass_to(*next, share / static_cast<double>(awaited.size()));
    on_path_[at] = false;
    if (!awaited.empty()) return;
    if (!pass_on(thread.wait, share)) shares[at] += share;
  }

  // For a wait whose waker is unknown. False where the time stays with the waiter.
  bool pass_on(const Wait& wait, double share) {
    if (!waits_for_others(wait.state)) return false;
    if (wait.peer == Peer::none) return share_with_active(share, wait.has_timeout);
    // An event loop may be waiting for the program's own threads as well.
    return wait.state == State::poll && share_among(share, runs);
  }

  std::span<const ThreadNow> threads_;
  std::vector<bool> on_path_;
};

}  // namespace

std::vector<double> share_instant(std::span<const ThreadNow> threads, pid_t main_thread) {
  InstantSharer sharer(threads);
  sharer.start_at(main_thread);
  return std::move(sharer.shares);
}

std::vector<double> share_instant_of_servers(std::span<const ThreadNow> threads) {
  InstantSharer sharer(threads);
  sharer.start_at_servers();
  return std::move(sharer.shares);
}

}  // namespace whyslow::profilers
