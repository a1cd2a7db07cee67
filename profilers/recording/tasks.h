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

// The threads of a tree of processes, but for whyslow's own.
class Tasks {
 public:
  // Of a keeper's tree, without the keeper.
  static Tasks below(pid_t keeper) { return {keeper, false}; }
  static Tasks from(pid_t root) { return {root, true}; }

  // Leaves this process to another profiler, but not its children.
  void leave_out(pid_t pid) { left_out_.insert(pid); }
  bool is_left_out(pid_t pid) const { return left_out_.contains(pid); }
  // As of the last refresh, and with those that are left out.
  const std::set<pid_t>& processes() const { return processes_; }

  // A thread that has ended may stay listed for some more calls.
  std::map<pid_t, Task>& refresh();

 private:
  Tasks(pid_t root, bool has_root) : root_(root), has_root_(has_root) {}
  void scan(pid_t pid, pid_t parent, std::set<pid_t>& seen);

  pid_t root_;
  bool has_root_;
  std::set<pid_t> left_out_, processes_;
  std::map<pid_t, Task> tasks_;
  ProcFile load_{"/proc/loadavg"};
  std::string newest_pid_;
  int calls_since_scan_ = 0;
};

}  // namespace whyslow::profilers
