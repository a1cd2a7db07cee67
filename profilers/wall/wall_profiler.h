#pragma once

#include <map>

#include "profilers/recording/thread_ledger.h"
#include "profilers/wall/elapsed.h"
#include "profilers/wall/timeline.h"

namespace whyslow::profilers {

// Looks at every thread from outside, so no wait is interrupted. A blocked thread's stack is read from its memory. A
// running thread's time goes to its next CPU sample.
class WallProfiler {
 public:
  WallProfiler(Target& target, const agent::Ring& ring, const std::string& backend, pid_t main_thread,
               std::uint64_t start);

  void poll(std::map<pid_t, Task>& tasks);
  void add(const RunningSample& sample);
  Capture finish(std::uint64_t end);

 private:
  using Times = std::array<double, 2>;  // Of the sample types wall and elapsed.
  struct Thread {
    Wait wait;
    Scheduling when_read;
    Sample blocked_at;
    std::string phase;
    Times unplaced{};  // Running time since the last CPU sample.
  };

  bool look_at(Task& task, Thread& thread, const std::map<pid_t, Task>& tasks);
  void charge_until(std::uint64_t time);
  void place_running_time(pid_t tid, Thread& thread);
  Sample running_sample_of(pid_t tid);

  CaptureBuilder builder_;
  const agent::Ring& ring_;
  pid_t main_thread_;
  std::uint64_t start_, charged_until_;
  std::map<pid_t, Thread> threads_;
  std::vector<ThreadNow> now_;
  ThreadLedger ledger_;
  Times never_sampled_{};
  TimelineBuilder timeline_;
  bool saw_a_thread_ = false, was_refused_ = false;
};

}  // namespace whyslow::profilers
