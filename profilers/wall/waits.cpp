#include "profilers/wall/waits.h"

#include <fmt/core.h>
#include <linux/futex.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>

#include "collectors/profile/profile.h"
#include "profilers/recording/live_memory.h"
#include "support/files.h"
#include "support/text.h"

namespace whyslow::profilers {
namespace {

// Calls that only x86-64 has; aarch64 uses their newer forms.
#if defined(__x86_64__)
constexpr long kPoll = SYS_poll, kSelect = SYS_select, kEpollWait = SYS_epoll_wait, kPause = SYS_pause,
               kVfork = SYS_vfork;
#else
constexpr long kPoll = -2, kSelect = -3, kEpollWait = -4, kPause = -5, kVfork = -6;
#endif

std::optional<std::uint32_t> read_int(pid_t tid, std::uint64_t address) {
  const std::string bytes = LiveMemory(tid).copy(address, sizeof(std::uint32_t));
  std::uint32_t value = 0;
  if (bytes.copy(reinterpret_cast<char*>(&value), sizeof value) != sizeof value) return std::nullopt;
  return value;
}

State state_of_descriptor(const Task& task, std::uint32_t number) {
  struct stat file {};
  if (stat(task.file(fmt::format("fd/{}", number)).c_str(), &file) != 0) return State::other;
  if (S_ISFIFO(file.st_mode)) return State::pipe;
  if (S_ISSOCK(file.st_mode)) return State::socket;
  return (file.st_mode & S_IFMT) == 0 ? State::poll : State::file;  // An eventfd or timerfd has no type.
}

Wait classify_poll(const BlockedCall& call, const Task& task, bool has_timeout) {
  const auto count = static_cast<std::uint32_t>(call.arguments[1]);
  const auto only = count == 1 ? read_int(task.tid, call.arguments[0]) : std::nullopt;
  return {count == 0 ? State::sleep : only ? state_of_descriptor(task, *only) : State::poll, has_timeout};
}

// The futex of a condition variable is one of its last words, which moved in glibc 2.41.
constexpr std::array kConditionOffsets{40, 44, 32, 36};

// 0 when no thread has signalled a condition variable that holds this futex.
pid_t last_signaller(std::uint64_t futex, const agent::Ring& ring) {
  for (const int offset : kConditionOffsets) {
    if (const pid_t signaller = noted_waker(futex - offset, ring)) return signaller;
  }
  return 0;
}

// Since glibc 2.43 a join waits on a state word in the thread's descriptor, and no longer on its id. The word lies
// about 800 bytes after the head of the thread's robust list, which the kernel knows. 0 when it is no thread's.
pid_t thread_with_state_word(std::uint64_t word, pid_t pid, const std::map<pid_t, Task>& tasks) {
  constexpr std::uint64_t kRestOfDescriptor = 1536;
  for (const auto& [tid, task] : tasks) {
    std::uint64_t head = 0, size = 0;
    if (task.pid == pid && syscall(SYS_get_robust_list, tid, &head, &size) == 0 && word - head < kRestOfDescriptor)
      return tid;
  }
  return 0;
}

// By the values that glibc's and Rust's primitives wait on.
Wait classify_futex(const BlockedCall& call, const Task& task, const std::map<pid_t, Task>& tasks,
                    const agent::Ring& ring) {
  const int flags = static_cast<int>(call.arguments[1]), operation = flags & FUTEX_CMD_MASK;
  const auto value = static_cast<std::uint32_t>(call.arguments[2]);
  const bool is_private = (flags & FUTEX_PRIVATE_FLAG) != 0, has_timeout = call.arguments[3] != 0;
  Wait wait{State::futex, has_timeout, 0, call.arguments[0]};
  const auto named = static_cast<pid_t>(value & FUTEX_TID_MASK);
  // Since glibc 2.41 a condition variable waits on a count, which passes through the values of locks and threads.
  const bool is_signalled = operation == FUTEX_WAIT_BITSET && last_signaller(wait.address, ring) != 0;
  if (is_signalled) return {State::condition, has_timeout, 0, wait.address};
  if (!is_private && operation == FUTEX_WAIT_BITSET && value <= 3) {
    if (const pid_t joined = thread_with_state_word(wait.address, task.pid, tasks))
      return {State::join, has_timeout, joined, wait.address};
  }
  if (!is_private && named > 3 && tasks.contains(named)) {
    wait.state = (value & FUTEX_WAITERS) != 0 ? State::lock : State::join;  // A robust mutex holds its owner's id.
    wait.awaited = named;
  } else if (operation == FUTEX_LOCK_PI || operation == FUTEX_LOCK_PI2 || value == 2 ||
             (value == 3 && operation == FUTEX_WAIT_BITSET)) {
    wait.state = State::lock;
  } else if (operation == FUTEX_WAIT_BITSET && (has_timeout || (flags & FUTEX_CLOCK_REALTIME) != 0)) {
    wait.state = State::condition;
  }
  return wait;
}

}  // namespace

std::string_view name_of(State state) {
  constexpr std::array kNames{"running", "sleep", "file",      "other", "pipe",  "socket",
                              "poll",    "lock",  "condition", "join",  "child", "futex"};
  return kNames[index(state)];
}

std::optional<BlockedCall> parse_blocked_call(std::string_view line) {
  const auto fields = split(line);
  if (fields.size() != 3 && fields.size() != 9) return std::nullopt;
  const auto hexadecimal = [&](size_t at) { return parse_number<std::uint64_t>(fields[at].substr(2), 16).value_or(0); };
  BlockedCall call{parse_number<long>(fields[0]).value_or(-1)};
  for (size_t at = 0; at + 3 < fields.size(); ++at) {
    call.arguments[at] = hexadecimal(at + 1);
    call.registers.set(unwind::kSystemCallArguments[at], call.arguments[at]);  // vfork keeps its return address there.
  }
  call.registers.set(unwind::kStackPointer, hexadecimal(fields.size() - 2));
  call.registers.set(unwind::kProgramCounter, hexadecimal(fields.size() - 1));
  return call;
}

Wait classify(const BlockedCall& call, const Task& task, const std::map<pid_t, Task>& tasks, const agent::Ring& ring) {
  const auto& argument = call.arguments;
  switch (call.number) {
    case SYS_futex:
      return classify_futex(call, task, tasks, ring);
    case SYS_futex_waitv:
      return {State::futex, argument[3] != 0};
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_restart_syscall:
    case kPause:
    case SYS_rt_sigtimedwait:
      return {State::sleep};
    case kPoll:
      return classify_poll(call, task, static_cast<int>(argument[2]) >= 0);
    case SYS_ppoll:
      return classify_poll(call, task, argument[2] != 0);
    case kSelect:
    case SYS_pselect6:
      return {static_cast<int>(argument[0]) == 0 ? State::sleep : State::poll, argument[4] != 0};
    case kEpollWait:
    case SYS_epoll_pwait:
      return {State::poll, static_cast<int>(argument[3]) >= 0};
    case SYS_epoll_pwait2:
      return {State::poll, argument[3] != 0};
    case SYS_wait4:
      return {State::child, false, std::max(0, static_cast<pid_t>(argument[0]))};
    case SYS_waitid:
      return {State::child, false, argument[0] == P_PID ? static_cast<pid_t>(argument[1]) : 0};
    case kVfork:
    case SYS_clone:
    case SYS_clone3:
    case SYS_rt_sigsuspend:  // Shells wait for children in sigsuspend.
      return {State::child};
    case SYS_read:
    case SYS_write:
    case SYS_readv:
    case SYS_writev:
    case SYS_preadv2:
    case SYS_pwritev2:
    case SYS_vmsplice:
    case SYS_sendfile:
    case SYS_splice:
      return {state_of_descriptor(task, argument[0])};
    case SYS_msgrcv:
    case SYS_msgsnd:
    case SYS_mq_timedreceive:
    case SYS_mq_timedsend:
      return {State::pipe};
    case SYS_accept:
    case SYS_accept4:
    case SYS_connect:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
      return {State::socket};
    case SYS_flock:
    case SYS_fcntl:
    case SYS_semop:
    case SYS_semtimedop:
      return {State::lock};
    case -1:
    case SYS_pread64:
    case SYS_pwrite64:
    case SYS_preadv:
    case SYS_pwritev:
    case SYS_openat:
    case SYS_close:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_sync:
    case SYS_syncfs:
    case SYS_msync:
    case SYS_ftruncate:
    case SYS_fallocate:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_copy_file_range:
    case SYS_sync_file_range:
    case SYS_getdents64:
    case SYS_io_getevents:
    case SYS_io_uring_enter:
      return {State::file};
    default:
      return {State::other};
  }
}

std::vector<int> awaited_descriptors(const BlockedCall& call, const Task& task) {
  constexpr std::size_t kMostDescriptors = 64;  // Enough to tell whom a client with many connections talks to.
  const auto first = static_cast<std::uint32_t>(call.arguments[0]);
  const LiveMemory memory(task.tid);
  std::vector<int> descriptors;
  if (call.number == kPoll || call.number == SYS_ppoll) {
    const std::size_t count = std::min<std::size_t>(static_cast<std::uint32_t>(call.arguments[1]), kMostDescriptors);
    const std::string entries = memory.copy(call.arguments[0], count * sizeof(pollfd));
    for (std::size_t at = 0; at + sizeof(pollfd) <= entries.size(); at += sizeof(pollfd))
      entries.copy(reinterpret_cast<char*>(&descriptors.emplace_back()), sizeof(int), at);
  } else if (call.number == kSelect || call.number == SYS_pselect6) {
    for (const std::uint64_t set : {call.arguments[1], call.arguments[2]}) {
      const std::string bits = memory.copy(set, (std::min<std::size_t>(first, FD_SETSIZE) + 7) / 8);
      for (std::size_t bit = 0; bit < 8 * bits.size(); ++bit) {
        if ((bits[bit / 8] >> bit % 8 & 1) != 0) descriptors.push_back(static_cast<int>(bit));
      }
    }
  } else if (call.number == kEpollWait || call.number == SYS_epoll_pwait || call.number == SYS_epoll_pwait2) {
    const std::string listing = try_read_file(task.file(fmt::format("fdinfo/{}", first))).value_or("");
    for (const std::string_view line : split(listing, "\n")) {
      if (line.starts_with("tfd:")) descriptors.push_back(parse_number<int>(split(line)[1]).value_or(-1));
    }
  } else {
    descriptors.push_back(static_cast<int>(first));
  }
  descriptors.resize(std::min(descriptors.size(), kMostDescriptors));
  return descriptors;
}

pid_t noted_waker(std::uint64_t key, const agent::Ring& ring) {
  const agent::Waker& waker = ring.wakers[agent::hash_of_address<agent::kWakerBits>(key)];
  return waker.address_bits == static_cast<std::uint32_t>(key) ? waker.tid.load() : 0;
}

pid_t expected_waker(const Wait& wait, pid_t waiter, const agent::Ring& ring) {
  constexpr std::uint64_t kMutexOwnerOffset = 8;
  if (wait.awaited != 0 || wait.address == 0) return wait.awaited;
  if (wait.state == State::lock)
    return static_cast<pid_t>(read_int(waiter, wait.address + kMutexOwnerOffset).value_or(0));
  for (const std::uint64_t key : {agent::futex_key(wait.address), wait.address}) {  // The second is a semaphore's.
    if (const pid_t waker = noted_waker(key, ring)) return waker;
  }
  return last_signaller(wait.address, ring);
}

}  // namespace whyslow::profilers
