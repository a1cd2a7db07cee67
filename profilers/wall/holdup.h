#pragma once

#include <absl/container/inlined_vector.h>

#include <limits>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "collectors/profile/profile.h"

namespace whyslow::profilers {

// Who holds whom up at one instant, in native programs and JVMs alike. A thread that waits for another passes its time
// on to that one. Where nothing says for which, the time is split among the threads most likely to end the wait.
class Holdup {
 public:
  // A thread that does one of the first four can end a wait. The earlier in this list, the likelier it is to.
  enum class Doing { running, awaits_server, awaits_outside, sleeps, awaits_thread, nothing };

  // Likewise. A thread in the background was never seen to wait for work, or to end.
  enum class Role { takes_work, runs_to_its_end, background };

  struct Thread {
    Doing doing = Doing::nothing;
    absl::InlinedVector<std::size_t, 1> awaited;  // By position, where they are known.
    Role role = Role::takes_work;
    bool has_timeout = false;
    bool is_event_loop = false;  // It waits for another process, but a thread beside it may wake it too.
    // Only a finished recording tells these.
    double wait_end = 0;
    StringId lock{};                  // That it waits for.
    std::span<const StringId> locks;  // That it ever waited for.
  };

  void clear();
  void add(Thread thread);

  // These add `amount` to `shares`, which has an entry for each thread. What goes to the likeliest wakers is added to
  // `guessed` too, if that is given.
  void pass_from(std::size_t thread, double amount, std::span<double> shares, std::span<double> guessed = {});
  // For a waiter that is none of the threads, such as a server's client. Adds nothing, and is false, where all are
  // idle.
  bool pass_from_outside(double amount, std::span<double> shares) const;

 private:
  // The lower, the likelier that `thread` ends the wait. Unset where it cannot.
  using Rank = std::tuple<bool, Role, Doing>;
  static std::optional<Rank> rank_as_waker(const Thread& thread, const Thread& waiter);
  bool pass_to_likeliest_wakers(const Thread& waiter, double amount, std::span<double> shares) const;

  std::vector<Thread> threads_;
  std::vector<std::size_t> active_;        // Those that need no other thread to go on.
  std::optional<std::size_t> next_owner_;  // Of those that wait for a lock, the first to get one.
  std::vector<std::size_t> chain_;         // The waiters that the time has come through.
};

}  // namespace whyslow::profilers
