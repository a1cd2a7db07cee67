// The parent of each command that whyslow runs: keeper SOCKET PROGRAM [ARGUMENT...]
//
// It is a process of its own for two reasons. It outlives a killed whyslow long enough to end the tree. And a child's
// peak memory starts from that of its parent, which must therefore be tiny.

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "profilers/launch/keeper/keeper_protocol.h"
#include "profilers/launch/keeper/trace_filter.h"

namespace whyslow::keeper {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;
// No round time, or it would meet the end of every `sleep 0.2`.
constexpr std::int64_t kLogCheckInterval = kSecond / 7;

int whyslow_socket = -1;

// Shared with the child until its exec.
struct Handover {
  Release release;
  Reading first;
};

std::int64_t now(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

// The amounts are 0 where the kernel keeps none.
Reading read_schedstat(pid_t pid) {
  char text[96] = {};
  std::snprintf(text, sizeof text, "/proc/%d/schedstat", pid);
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  Reading reading{};
  if (char* rest = text; read(file, text, sizeof text - 1) > 0) {
    reading.cpu_ns = std::strtoll(rest, &rest, 10);
    reading.wait_ns = std::strtoll(rest, &rest, 10);
  }
  close(file);
  return reading;
}

// A wait for a processor between the readings would show in the time but not in `wait_ns`, so it then reads again.
Reading read_self() {
  constexpr int kMostTries = 4;  // Under strace, every system call brings such a wait.
  std::int64_t wait_ns = read_schedstat(getpid()).wait_ns;
  for (int tries = 1;; ++tries) {
    const Reading reading{now(), now(CLOCK_THREAD_CPUTIME_ID), wait_ns};
    wait_ns = read_schedstat(getpid()).wait_ns;
    if (wait_ns == reading.wait_ns || tries == kMostTries) return reading;
  }
}

template <typename Message>
void tell(const Message& message) {
  send(whyslow_socket, &message, sizeof message, MSG_NOSIGNAL);
}

void kill_children() {
  FILE* children = std::fopen("/proc/thread-self/children", "re");
  if (children == nullptr) return;
  for (pid_t pid = 0; std::fscanf(children, "%d", &pid) == 1;) kill(pid, SIGKILL);
  std::fclose(children);
}

// Orphans become the keeper's children, so killing children until there are none ends the whole tree. Only unreaped
// children are killed, and their ids cannot have been reused.
void end_tree() {
  do {
    kill_children();
  } while (wait(nullptr) > 0);
}

void free_middle_of_log(int log) {
  struct stat file {};
  if (fstat(log, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size <= 3 * kLogPartBytes) return;
  fallocate(log, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, kLogPartBytes, file.st_size - 2 * kLogPartBytes);
}

// Reaps orphans too. True when `child` has ended.
bool reap(pid_t child, Ended& ended) {
  for (siginfo_t zombie{}; waitid(P_ALL, 0, &zombie, WEXITED | WNOHANG | WNOWAIT) == 0 && zombie.si_pid != 0;
       zombie = {}) {
    if (zombie.si_pid == child) ended.last = read_schedstat(child);
    if (waitpid(zombie.si_pid, &ended.wait_status, 0) == child) return true;
  }
  return false;
}

void watch(pid_t child, const Release& release, const Reading& first) {
  const std::int64_t start = first.time_ns;
  sigset_t child_signal;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  pollfd sources[] = {{whyslow_socket, POLLIN, 0}, {signalfd(-1, &child_signal, SFD_NONBLOCK), POLLIN, 0}};
  Ended ended{};
  for (bool running = true;;) {
    const Reading asleep = read_self();
    const bool limited = running && !ended.timed_out && release.timeout_ns > 0;
    const std::int64_t left = limited ? start + release.timeout_ns - now() : kLogCheckInterval;
    const timespec patience{0, std::clamp<std::int64_t>(left, 0, kLogCheckInterval)};
    ppoll(sources, 2, &patience, nullptr);
    // On a busy machine the keeper hears of the end late, by as long as it waits for a processor itself.
    const Reading awake = read_self();
    const std::int64_t woken_at = awake.time_ns - (awake.wait_ns - asleep.wait_ns);
    if (sources[0].revents != 0) return;
    for (signalfd_siginfo signal{}; read(sources[1].fd, &signal, sizeof signal) > 0;) {
    }
    if (reap(child, ended)) {
      getrusage(RUSAGE_CHILDREN, &ended.usage);
      ended.last.time_ns =
          std::max(woken_at, start + (ended.last.cpu_ns - first.cpu_ns) + (ended.last.wait_ns - first.wait_ns));
      ended.elapsed_ns = ended.last.time_ns - start;
      tell(ended);
      running = false;
    } else if (limited && left <= 0) {
      ended.timed_out = true;
      kill(child, SIGKILL);
    }
    if (release.limit_logs) {
      free_middle_of_log(STDOUT_FILENO);
      free_middle_of_log(STDERR_FILENO);
    }
  }
}

int keep(int socket, char** command) {
  whyslow_socket = socket;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  fcntl(whyslow_socket, F_SETFD, FD_CLOEXEC);
  // Signals for the terminal's process group reach whyslow and the command. The keeper stays to clean up.
  sigset_t all, original;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &original);
  std::signal(SIGCHLD, SIG_DFL);

  int gate[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, gate) != 0) return 1;
  void* shared = mmap(nullptr, sizeof(Handover), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return 1;
  auto& handover = *static_cast<Handover*>(shared);
  const pid_t child = fork();
  if (child < 0) return 1;
  char go = 0;
  if (child == 0) {
    close(gate[0]);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &original, nullptr);
    if (read(gate[1], &go, 1) == 1) {
      handover.first = read_self();
      if (handover.release.keep_address_randomization) install_randomization_filter();
      if (handover.release.is_traced) install_trace_filter();
      execvp(command[0], command);
    }
    const Started failed{errno};
    send(gate[1], &failed, sizeof failed, MSG_NOSIGNAL);
    _exit(127);
  }
  close(gate[1]);
  // Out of whyslow's process group, so that it survives a SIGKILL of that group. The command stays in it.
  setpgid(0, 0);
  tell(child);

  if (Release release{}; recv(whyslow_socket, &release, sizeof release, 0) == sizeof release) {
    handover = {release, {now()}};
    send(gate[0], &go, 1, MSG_NOSIGNAL);
    Started started{};
    recv(gate[0], &started, sizeof started, 0);  // A successful exec closes the gate instead.
    started.first = handover.first;
    tell(started);
    watch(child, release, started.first);
  }
  end_tree();
  return 0;
}

}  // namespace
}  // namespace whyslow::keeper

int main(int count, char** values) { return count < 3 ? 2 : whyslow::keeper::keep(std::atoi(values[1]), values + 2); }
