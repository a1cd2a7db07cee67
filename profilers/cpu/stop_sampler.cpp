#include "profilers/cpu/stop_sampler.h"

#include <elf.h>
#include <linux/kcmp.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "collectors/unwind/traced_registers.h"
#include "profilers/launch/process_tree.h"

namespace whyslow::profilers {
namespace {

// LeakSanitizer traces its own program from a child that shares its memory, and aborts if we are there first.
bool may_trace_itself(const Task& task) {
  return std::ranges::any_of(launch::children_of(task.pid, task.tid),
                             [&](pid_t child) { return syscall(SYS_kcmp, task.pid, child, KCMP_VM, 0, 0) <= 0; });
}

}  // namespace

bool sample_by_stopping(Target& target, Task& task, double used_ns, const RunningSampleHandler& handle) {
  // A blocked thread is left alone: its stack is not where the time went, and a stop would cut its wait short.
  if (!task.system_call().value_or("").starts_with("running") || may_trace_itself(task)) return false;
  if (ptrace(PTRACE_SEIZE, task.tid, nullptr, PTRACE_O_TRACEEXIT) != 0) return false;
  const std::uint64_t times_run = task.scheduling().value_or(Scheduling{}).times_run;
  ptrace(PTRACE_INTERRUPT, task.tid, nullptr, nullptr);
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(task.tid, &status, __WALL)) < 0 || !WIFSTOPPED(status)) return false;

  const bool was_queued = task.scheduling().value_or(Scheduling{}).times_run != times_run;
  const int event = status >> 16;
  user_regs_struct traced{};
  iovec buffer{&traced, sizeof traced};
  const Observation* seen = nullptr;
  if (ptrace(PTRACE_GETREGSET, task.tid, NT_PRSTATUS, &buffer) == 0) {
    seen = &target.observe_live(task.pid, task.tid, unwind::from_traced_registers(traced));
    const bool own_stop = event == PTRACE_EVENT_STOP && WSTOPSIG(status) == SIGTRAP;
    if (own_stop && unwind::repeat_interrupted_call(traced)) ptrace(PTRACE_SETREGSET, task.tid, NT_PRSTATUS, &buffer);
  }
  // If one of the program's own signals stopped it first, that signal goes on to it.
  if (ptrace(PTRACE_DETACH, task.tid, nullptr, long{event == 0 ? WSTOPSIG(status) : 0}) != 0) {
    TEMP_FAILURE_RETRY(waitpid(task.tid, &status, __WALL));  // It was killed; its parent learns that only after this.
    ptrace(PTRACE_DETACH, task.tid, nullptr, nullptr);
  }
  // One that was woken and still waited for a CPU stops in the call that it slept in, which is not where it worked.
  if (seen == nullptr || (was_queued && unwind::stopped_in_system_call(traced))) return false;
  target.name_thread(task.tid, task.name());
  handle({*seen, used_ns, unwind::stopped_in_system_call(traced) ? 1.0 : 0.0});
  return true;
}

}  // namespace whyslow::profilers
