#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "collectors/unwind/architecture.h"
#include "profilers/agent/ring.h"
#include "profilers/recording/tasks.h"

namespace whyslow::profilers {

// A line of /proc/PID/task/TID/syscall, for a thread that is blocked.
struct BlockedCall {
  long number = -1;  // -1 outside a system call, as in a page fault.
  std::array<std::uint64_t, 6> arguments{};
  unwind::Registers registers{};
};

std::optional<BlockedCall> parse_blocked_call(std::string_view line);

enum class State { running, sleep, file, other, pipe, socket, poll, lock, condition, join, child, futex };

std::string_view name_of(State state);
// Whether the thread waits for something that another thread or process may have to do.
inline bool waits_for_others(State state) { return state > State::other; }

// Who is at the other end of an awaited socket. Of several, the last in this list counts.
enum class Peer {
  none,     // Or a thread that is profiled with the waiter.
  unseen,   // A process that whyslow does not profile.
  partner,  // A client's server, or a server's client.
};

struct Wait {
  State state = State::running;
  bool has_timeout = false;
  pid_t awaited = 0;          // The thread or child, where the call names it.
  std::uint64_t address = 0;  // Of a futex.
  Peer peer = Peer::none;
};

Wait classify(const BlockedCall& call, const Task& task, const std::map<pid_t, Task>& tasks, const agent::Ring& ring);

// Of a call whose state is `socket` or `poll`. A large set is cut short.
std::vector<int> awaited_descriptors(const BlockedCall& call, const Task& task);

// The thread that the agent last noted under this key; 0 for none.
pid_t noted_waker(std::uint64_t key, const agent::Ring& ring);

// The thread that is expected to end the wait: a lock's owner now, or the last to signal. 0 when unknown.
pid_t expected_waker(const Wait& wait, pid_t waiter, const agent::Ring& ring);

}  // namespace whyslow::profilers
