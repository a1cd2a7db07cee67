#pragma once

#include "profilers/launch/process.h"
#include "profilers/recording/missed_time.h"

namespace whyslow::profilers {

// How the samples of running threads are taken.
struct SamplingMethod {
  std::string backend;
  double period_ns = 0;
  bool sees_kernel = true;
};

class CpuProfiler {
 public:
  // `event` is empty for CPU time.
  CpuProfiler(Target& target, SamplingMethod method, const std::string& event);

  void add(const RunningSample& sample);
  void end_thread(pid_t tid, double cpu_ns, double since_timer_ns);
  // A profile of time is made to sum to the CPU time that the kernel counted.
  Capture finish_time(const launch::Usage& usage);
  // Likewise, a profile of events to their exact count.
  Capture finish_events(double counted);

 private:
  Capture finish(double unsampled, std::string_view without_kernel);

  CaptureBuilder builder_;
  SamplingMethod method_;
  MissedTime missed_time_;
  double missed_in_brief_threads_ = 0;
  double after_long_gaps_ns_ = 0;  // Time given to samples that each stand for many periods.
};

}  // namespace whyslow::profilers
