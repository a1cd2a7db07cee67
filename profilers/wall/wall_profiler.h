#pragma once

#include <map>

#include "profilers/recording/missed_time.h"
#include "profilers/wall/elapsed.h"
#include "profilers/wall/peers.h"
#include "profilers/wall/pipes.h"
#include "profilers/wall/timeline.h"

namespace whyslow::profilers {

// What one side of a benchmark with servers knows of the other, at one instant.
struct Partners {
  std::set<pid_t> processes;
  double waiting = 0;  // For servers: the part of the instant in which their client waits for them.
};

// Looks at every thread from outside, so no wait is interrupted. A blocked thread's stack is read from its memory. A
// running thread's time goes to its next CPU sample.
class WallProfiler {
 public:
  // Servers have no main thread: they hold the benchmark up only while its client waits.
  static constexpr pid_t kServers = 0;

  WallProfiler(Target& target, const agent::Ring& ring, const std::string& backend, pid_t main_thread,
               std::uint64_t start);

  // Returns the part of the instant that is spent waiting for servers. For servers, it is the part of their client's
  // wait that none of them accounts for.
  double poll(std::map<pid_t, Task>& tasks, const Partners& partners);
  void add(const RunningSample& sample);
  Capture finish(std::uint64_t end);
  // The part of the elapsed time that lies below kUnseenProcessFrame.
  double unseen_share() const { return unseen_ns_ / std::max<double>(1, charged_until_ - start_); }

 private:
  using Times = std::array<double, 2>;  // Of the sample types wall and elapsed.
  struct Thread {
    Wait wait;
    Pipes::End awaited_end;
    Scheduling when_read;
    Sample blocked_at;
    std::string phase;
    Times unplaced{};           // Running time since the last CPU sample.
    double unplaced_guess = 0;  // Further elapsed time, from waits whose waker is not known.
    bool in_background = false;
  };

  bool look_at(Task& task, Thread& thread, const std::map<pid_t, Task>& tasks, const Partners& partners);
  double share_out(const Partners& partners);
  void charge_until(std::uint64_t time);
  void place_running_time(pid_t tid, Thread& thread);
  Sample running_sample_of(pid_t tid);
  Sample as_guess(Sample sample);

  CaptureBuilder builder_;
  const agent::Ring& ring_;
  pid_t main_thread_;
  std::uint64_t start_, charged_until_;
  std::map<pid_t, Thread> threads_;
  std::vector<ThreadNow> now_;
  std::vector<double> shares_, guessed_;  // Of each of those. The second is a part of the first.
  Peers peers_;
  Pipes pipes_;
  double unseen_ns_ = 0;
  // Of servers: whether their client waits and whether they work for it, at the last look and summed over time.
  double awaited_ = 0, awaited_ns_ = 0;
  bool is_at_work_ = false;
  double at_work_ns_ = 0;
  MissedTime missed_time_;
  Times never_sampled_{};
  TimelineBuilder timeline_;
  bool saw_a_thread_ = false, was_refused_ = false;
};

}  // namespace whyslow::profilers
