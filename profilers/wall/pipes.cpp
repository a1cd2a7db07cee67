#include "profilers/wall/pipes.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include "profilers/recording/clock.h"
#include "support/files.h"
#include "support/text.h"

namespace whyslow::profilers {
namespace {

// A descriptor's link under /proc has the permissions that it was opened with.
Pipes::End end_behind(const std::string& link) {
  struct stat file {};
  struct stat opened {};
  if (stat(link.c_str(), &file) != 0 || !S_ISFIFO(file.st_mode) || lstat(link.c_str(), &opened) != 0) return {};
  return {file.st_ino, (opened.st_mode & S_IWUSR) != 0};
}

}  // namespace

Pipes::End Pipes::awaited_end(const BlockedCall& call, const Task& waiter) {
  const std::vector<int> descriptors = awaited_descriptors(call, waiter);
  const End own = descriptors.empty() ? End() : end_behind(waiter.file(fmt::format("fd/{}", descriptors[0])));
  return {own.first, !own.second};
}

void Pipes::survey(const std::map<pid_t, Task>& tasks) {
  constexpr std::uint64_t kPauseOverWork = 20;  // It is repeated while a thread waits, since pipes change hands.
  const std::uint64_t before = now_ns(CLOCK_THREAD_CPUTIME_ID);
  std::map<pid_t, int> thread_counts;
  for (const auto& [tid, task] : tasks) ++thread_counts[task.pid];
  holders_.clear();
  for (const auto& [pid, threads] : thread_counts) {
    std::error_code gone;
    for (fs::directory_iterator link(fmt::format("/proc/{}/fd", pid), gone), last; link != last; link.increment(gone)) {
      if (const End end = end_behind(link->path()); end.first != 0)
        holders_[end].push_back({pid, parse_number<int>(link->path().filename().native()).value_or(0), threads > 1});
    }
  }
  next_survey_ = now_ns() + kPauseOverWork * (now_ns(CLOCK_THREAD_CPUTIME_ID) - before);
}

pid_t Pipes::thread_at(End end, pid_t waiter, const std::map<pid_t, Task>& tasks, const agent::Ring& ring) {
  if (now_ns() >= next_survey_) survey(tasks);
  std::vector<pid_t> threads;
  for (const Holder& holder : holders_[end]) {
    const pid_t thread =
        holder.has_threads ? noted_waker(agent::descriptor_key(holder.pid, holder.descriptor), ring) : holder.pid;
    if (thread != waiter && tasks.contains(thread)) threads.push_back(thread);
  }
  return threads.size() == 1 ? threads[0] : 0;
}

}  // namespace whyslow::profilers
