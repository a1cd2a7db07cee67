#pragma once

#include <absl/container/flat_hash_map.h>

#include "profilers/recording/running_sample.h"

namespace whyslow::profilers {

// Places the running time that samples miss: each thread's last moments, and threads shorter than a sampling period.
// The few short threads that a tick happens to meet are a fair sample of all of them.
class MissedTime {
 public:
  void note(pid_t tid, const RunningPlace& place, double weight);
  // The CPU time of an ending thread that its own samples do not cover, if it was brief; else 0.
  double missed_if_brief(pid_t tid, double cpu_ns) const;
  const RunningPlace* last_of(pid_t tid) const;

  // Gives up to `each` to the last sample of every thread that is not brief. Returns what is left of `missing`.
  double add_endings(Profile& profile, std::size_t type, double missing, double each) const;
  // Shares `missing` among the brief threads' samples, as far as their number makes that believable. Returns the rest.
  double add_brief_threads(Profile& profile, std::size_t type, double missing) const;

  // Under perf_event a thread is brief only if it got no sample of its own, and under the timer if it got one.
  int most_samples_when_brief = 1;

 private:
  struct Thread {
    RunningPlace last;
    int weighted_samples = 0;
    double weight = 0;
  };
  bool is_brief(const Thread& thread) const { return thread.weighted_samples <= most_samples_when_brief; }

  absl::flat_hash_map<pid_t, Thread> threads_;
};

}  // namespace whyslow::profilers
