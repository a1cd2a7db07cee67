#include "profilers/recording/tasks.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include "profilers/launch/process_tree.h"
#include "support/files.h"
#include "support/text.h"

namespace whyslow::profilers {
namespace {

bool is_plentiful(int descriptor) {
  static const rlim_t most = [] {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur / 2;
  }();
  return static_cast<rlim_t>(descriptor) < most;
}

}  // namespace

std::optional<std::string_view> ProcFile::read() {
  Descriptor file = file_ ? std::move(file_) : Descriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  const ssize_t length = file ? pread(file.get(), text_.data(), text_.size(), 0) : -1;
  if (length <= 0) return std::nullopt;
  if (is_plentiful(file.get())) file_ = std::move(file);
  return std::string_view(text_.data(), length);
}

Task::Task(pid_t process, pid_t thread, pid_t parent_process)
    : pid(process),
      tid(thread),
      parent_pid(parent_process),
      scheduling_(file("schedstat")),
      system_call_(file("syscall")) {}

std::string Task::file(std::string_view name) const { return fmt::format("/proc/{}/task/{}/{}", pid, tid, name); }

std::optional<Scheduling> Task::scheduling() {
  const auto fields = split(scheduling_.read().value_or(""));
  if (fields.size() < 3) return std::nullopt;
  return Scheduling{parse_number<std::uint64_t>(fields[0]).value_or(0),
                    parse_number<std::uint64_t>(fields[2]).value_or(0)};
}

std::string Task::name() const { return std::string(trim(try_read_file(file("comm")).value_or(""), "\n")); }

std::map<pid_t, Task>& Tasks::refresh() {
  // No thread has started unless the system's newest pid has changed. Some containers fake it, so scan now and then.
  constexpr int kMostCallsBetweenScans = 16;
  const std::string_view load = load_.read().value_or("");
  const std::string_view newest = load.substr(load.rfind(' ') + 1);
  // A pid is handed out just before its thread is listed, so the call after a change scans too.
  if (newest != newest_pid_) {
    calls_since_scan_ = -2;
    newest_pid_ = newest;
  }
  if (++calls_since_scan_ > 0 && calls_since_scan_ < kMostCallsBetweenScans) return tasks_;
  calls_since_scan_ = std::min(calls_since_scan_, 0);
  std::set<pid_t> seen;
  processes_.clear();
  scan(root_, 0, seen);
  std::erase_if(tasks_, [&](const auto& entry) { return !seen.contains(entry.first); });
  return tasks_;
}

void Tasks::scan(pid_t pid, pid_t parent, std::set<pid_t>& seen) {
  const bool is_keeper = pid == root_ && !has_root_;
  if (pid == getpid() || (!is_keeper && !processes_.insert(pid).second)) return;
  for (const pid_t thread : is_keeper ? std::vector{pid} : launch::threads_of(pid)) {
    if (!is_keeper && !is_left_out(pid)) {
      seen.insert(thread);
      tasks_.try_emplace(thread, pid, thread, parent);
    }
    for (const pid_t child : launch::children_of(pid, thread)) scan(child, pid, seen);
  }
}

}  // namespace whyslow::profilers
