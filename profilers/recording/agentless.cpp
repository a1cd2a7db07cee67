#include "profilers/recording/agentless.h"

namespace whyslow::profilers {

void AgentlessWatch::skip_past(std::map<pid_t, Task>& tasks) {
  for (auto& [tid, task] : tasks) threads_[tid].accounted_ns = task.scheduling().value_or(Scheduling{}).run_ns;
}

void AgentlessWatch::poll(std::map<pid_t, Task>& tasks, const Target& target, const Handler& handle) {
  // A dynamic program runs in the loader for a moment before the agent starts, but starts no thread there.
  constexpr std::uint64_t kLoadingNs = 8'000'000;
  absl::erase_if(threads_, [&](const auto& entry) { return !tasks.contains(entry.first); });
  for (auto& [tid, task] : tasks) {
    Thread& thread = threads_[tid];
    if (target.has_agent(task.pid)) {
      // The same program has the agent now, so it was only slow to load.
      if (!thread.program.empty() && thread.program == task.name()) {
        used_ns_ -= thread.counted_ns;
        programs_.erase(thread.program);
      }
      thread = {.had_agent = true};
      continue;
    }
    const auto scheduling = task.scheduling();
    if (!scheduling) continue;
    if (std::exchange(thread.had_agent, false)) thread.accounted_ns = scheduling->run_ns;
    if (scheduling->run_ns <= thread.accounted_ns + (thread.confirmed || tid != task.pid ? 0 : kLoadingNs)) continue;
    if (!std::exchange(thread.confirmed, true) && task.pid == tid) programs_.insert(thread.program = task.name());
    const auto used = static_cast<double>(scheduling->run_ns - thread.accounted_ns);
    if (!handle(task, used)) continue;
    thread.accounted_ns = scheduling->run_ns;
    thread.counted_ns += used;
    used_ns_ += used;
  }
}

}  // namespace whyslow::profilers
