#include "profilers/select/live_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "profilers/launch/process_tree.h"
#include "profilers/recording/clock.h"
#include "profilers/select/profiling_session.h"
#include "support/failure.h"
#include "support/interrupt.h"
#include "support/progress.h"
#include "support/text.h"

namespace whyslow::profilers {
namespace {

using std::chrono::nanoseconds;

// The time for which a running process is profiled, and what it uses in that time.
class ProfiledSpan {
 public:
  ProfiledSpan(pid_t pid, const Descriptor& handle, std::optional<nanoseconds> duration)
      : handle_(handle), meter_(pid), end_(duration ? start + duration->count() : UINT64_MAX) {
    progress::stage(fmt::format("profiling process {} {}", pid,
                                duration ? "for " + format_duration(duration->count()) : "until it ends, or Ctrl-C"));
  }

  bool is_over_after(nanoseconds pause) {
    constexpr std::uint64_t kReadingIntervalNs = 20'000'000;  // Once the process is gone, its usage is too.
    const std::uint64_t now = now_ns(), left = std::min<std::uint64_t>(pause.count(), end_ - std::min(end_, now));
    if (now >= next_reading_) {
      meter_.read();
      next_reading_ = now + std::max(kReadingIntervalNs, 20 * (now_ns() - now));
    }
    pollfd ended{handle_.get(), POLLIN, 0};
    const timespec patience{0, static_cast<long>(left)};
    return ppoll(&ended, 1, &patience, nullptr) > 0 || interrupting_signal() != 0 || now_ns() >= end_;
  }

  launch::Outcome outcome() { return {.elapsed_ns = static_cast<double>(now_ns() - start), .usage = meter_.read()}; }

  const std::uint64_t start = now_ns();

 private:
  const Descriptor& handle_;
  launch::TreeMeter meter_;
  std::uint64_t end_, next_reading_ = 0;
};

Descriptor open_process(pid_t pid) {
  const auto group = launch::status_of(pid, "Tgid");
  if (group.empty())
    throw Failure(fmt::format("there is no process {}. 'pgrep NAME' lists the ids of a program.", pid));
  if (group[0] != std::to_string(pid))
    throw Failure(fmt::format("{} is a thread. Give the id of its process: --pid {}", pid, group[0]));
  if (pid == getpid()) throw Failure("whyslow cannot profile itself with --pid");
  if (!Descriptor(open(fmt::format("/proc/{}/maps", pid).c_str(), O_RDONLY | O_CLOEXEC))) {
    throw system_failure(fmt::format("look into process {}", pid),
                         "It is another user's, or privileged. Run whyslow as that user, or with sudo; in a "
                         "container, start that with --cap-add SYS_PTRACE.");
  }
  if (read_live_maps(pid, launch::threads_of(pid).empty() ? pid : launch::threads_of(pid).back()).empty())
    throw Failure(fmt::format("process {} runs no program: it has ended, or is a thread of the kernel", pid));
  Descriptor handle(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  if (!handle) throw system_failure(fmt::format("watch process {}", pid));
  return handle;
}

// Empty where its threads' state and stacks may be read.
std::string why_not_traceable(pid_t pid) {
  if (ProcFile(fmt::format("/proc/{}/syscall", pid)).read() || (errno != EPERM && errno != EACCES)) return {};
  const int scope =
      parse_number<int>(trim(try_read_file("/proc/sys/kernel/yama/ptrace_scope").value_or(""))).value_or(0);
  const std::string refusal = "the kernel does not let whyslow read the threads of a process that it did not start";
  if (scope == 0) return refusal + ". Run it with sudo; in a container, start that with --cap-add SYS_PTRACE";
  if (scope > 2) return refusal + ", since kernel.yama.ptrace_scope is 3. Only a reboot can lower that";
  return fmt::format("{}. Run it with sudo, or after: sudo sysctl kernel.yama.ptrace_scope=0 (it is {})", refusal,
                     scope);
}

Recording record_by_own_profiler(const runtimes::OwnProfiler& profiler, pid_t pid, const Descriptor& handle,
                                 Request request, std::optional<nanoseconds> duration) {
  // A profiler disturbs a long run less often, and others may depend on this process.
  constexpr nanoseconds kLeastExpected = std::chrono::seconds(200);
  request.expected_ns = static_cast<double>(std::max(duration.value_or(kLeastExpected), kLeastExpected).count());
  const auto attached = profiler.attach(pid, request);
  ProfiledSpan span(pid, handle, duration);
  while (!span.is_over_after(std::chrono::milliseconds(20))) continue;
  Recording recording{span.outcome()};
  const DeferredInterrupt deferred;
  recording.captures = attached->collect({span.start, now_ns()});
  return recording;
}

Recording record_native(pid_t pid, const Descriptor& handle, Request request, std::optional<nanoseconds> duration) {
  if (request.backend == Backend::gperftools)
    throw Failure("--backend gperftools cannot enter a running process, so it cannot go with --pid");
  Captures missing;
  const std::string refusal = why_not_traceable(pid);
  for (const ProfileKind kind : request.kinds) {
    if (kind == ProfileKind::lock || kind == ProfileKind::alloc)
      missing[kind].quality.unavailable = "a native program must be started by whyslow for this: profile -- COMMAND";
    if (kind == ProfileKind::wall && !refusal.empty()) missing[kind].quality.unavailable = refusal;
  }
  for (const auto& [kind, capture] : missing) request.kinds.erase(kind);
  if (request.kinds.empty())
    throw Failure(fmt::format("cannot profile process {}: {}", pid, missing.begin()->second.quality.unavailable));

  rlimit descriptors{};  // perf_event needs one for each thread on each CPU.
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);
  Session session(request);
  session.attach(Tasks::from(pid), pid);
  if (!refusal.empty() && !session.has_perf_event())
    throw Failure(fmt::format("cannot profile process {}: perf_event is not available, and {}", pid, refusal));
  ProfiledSpan span(pid, handle, duration);
  session.follow([&](nanoseconds pause) { return span.is_over_after(pause); });
  const launch::Outcome outcome = span.outcome();
  const DeferredInterrupt deferred;
  session.drain(true);
  Recording recording = session.finish(outcome);
  for (const pid_t child : launch::descendants_of(pid)) {
    const runtimes::Runtime* runtime = runtimes::with_own_profiler(request, child);
    if (runtime == nullptr) continue;
    for (auto& [kind, capture] : recording.captures)
      capture.quality.notes.push_back(
          fmt::format("a child runs {}, whose functions only --pid {} names", runtime->name, child));
  }
  recording.captures.merge(missing);
  return recording;
}

}  // namespace

std::set<ProfileKind> kinds_for_running(pid_t pid, const Request& request) {
  if (runtimes::with_own_profiler(request, pid) != nullptr) return {kProfileKinds.begin(), kProfileKinds.end()};
  return {ProfileKind::cpu, ProfileKind::wall};
}

Recording record_running(pid_t pid, const Request& request, std::optional<nanoseconds> duration) {
  const Descriptor handle = open_process(pid);
  const runtimes::Runtime* runtime = runtimes::with_own_profiler(request, pid);
  return runtime != nullptr ? record_by_own_profiler(runtime->own_profiler(), pid, handle, request, duration)
                            : record_native(pid, handle, request, duration);
}

}  // namespace whyslow::profilers
