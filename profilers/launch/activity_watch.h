#pragma once

#include <sched.h>

#include <chrono>
#include <map>
#include <vector>

#include "profilers/launch/activity.h"
#include "profilers/launch/keeper/keeper_protocol.h"

namespace whyslow::launch {

// Follows the kernel's counts of each thread's CPU time and wait for a processor.
//
// All of a lone thread's wait is the doing of others. Several threads also wait for each other. So for each short
// period it asks how many of them wanted to run, and how long their work would have taken on that many processors, or
// on all that they may use if those are fewer. The rest of the period is delay. But it is no more than the average
// thread waited, since threads that mostly sleep are held up side by side.
class ActivityWatch {
 public:
  // Before the command is released. `helpers_keeper` may be 0.
  ActivityWatch(pid_t keeper, pid_t helpers_keeper);

  void start(pid_t first_thread, const keeper::Reading& first);
  void sample();
  std::chrono::nanoseconds interval() const { return interval_; }
  // `cpu_ns` is that of the whole command, with the threads that no sample saw.
  Activity finish(const keeper::Reading& last, double cpu_ns);

 private:
  struct Counts {
    double cpu_ns = 0;
    double wait_ns = 0;
    double placed_until = 0;  // The periods have this thread's time up to here.
  };
  struct Period {
    std::map<pid_t, Counts> threads;
    cpu_set_t processors{};
  };

  double read_threads(pid_t keeper);
  double advance(pid_t thread, const Counts& current, double now);
  std::vector<Activity::Point> timeline_of_periods(double end) const;

  pid_t keeper_;
  pid_t helpers_keeper_;
  pid_t first_thread_ = 0;
  keeper::Reading first_{};
  double idle_before_ns_;
  double sampled_at_ = 0;  // The start of the last whole sample.
  double read_at_ = 0;
  double seen_cpu_ns_ = 0;  // Of the command, without its helpers.
  std::chrono::nanoseconds interval_;
  std::map<pid_t, Counts> threads_;
  std::vector<Period> periods_;
  std::vector<Activity::Point> of_first_thread_;
};

}  // namespace whyslow::launch
