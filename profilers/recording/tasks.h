#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "support/descriptor.h"

namespace whyslow::profilers {

// A small file under /proc that is read again and again. It stays open while descriptors are plentiful.
class ProcFile {
 public:
  explicit ProcFile(std::string path) : path_(std::move(path)) {}
  // Empty, with errno set, when it fails. The text lasts until the next read.
  std::optional<std::string_view> read();

 private:
  std::string path_;
  Descriptor file_;
  std::array<char, 256> text_;
};

struct Scheduling {
  std::uint64_t run_ns = 0;
  std::uint64_t times_run = 0;  // 0 where the kernel keeps no count.
  friend bool operator==(const Scheduling&, const Scheduling&) = default;
};

// One thread of the benchmark.
class Task {
 public:
  Task(pid_t process, pid_t thread, pid_t parent_process);

  std::optional<Scheduling> scheduling();
  std::optional<std::string_view> system_call() { return system_call_.read(); }
  std::string name() const;
  std::string file(std::string_view name) const;

  const pid_t pid, tid, parent_pid;

 private:
  ProcFile scheduling_, system_call_;
};

// The threads of every process below the keeper.
class Tasks {
 public:
  explicit Tasks(pid_t keeper) : keeper_(keeper) {}

  // A thread that has ended may stay listed for some more calls.
  std::map<pid_t, Task>& refresh();

 private:
  void scan_children(pid_t pid, pid_t tid, std::set<pid_t>& seen);

  pid_t keeper_;
  std::map<pid_t, Task> tasks_;
  ProcFile load_{"/proc/loadavg"};
  std::string newest_pid_;
  int calls_since_scan_ = 0;
};

}  // namespace whyslow::profilers
