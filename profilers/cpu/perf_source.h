#pragma once

#include <absl/container/flat_hash_map.h>

#include <set>
#include <vector>

#include "profilers/cpu/perf_ring.h"

namespace whyslow::profilers {

// The kernel's side of sampling: an event on every CPU, which each thread hands down to the threads and children
// that it starts.
//
// A sample has, in order: the process and thread, time, event id, period, kernel stack, registers and stack bytes.
// Every other record ends with the first three of these.
class PerfSource {
 public:
  // These return 0, or the errno of the refusal. A held process is sampled from its exec on.
  int attach_held(perf_event_attr event, pid_t pid);
  int attach_running(const perf_event_attr& event, pid_t thread);
  // The ring that holds the oldest record, unless that is later than `time`; else null.
  PerfRing* earliest(std::uint64_t time);
  // Whether a sample of this event counts. Call it once for each, in time order.
  bool takes_sample_of(std::uint64_t event_id, pid_t tid);
  // All events so far, sampled or not.
  double counted() const;

  void note_start(pid_t creator);
  void note_end(pid_t tid);

 private:
  int open_rings(perf_event_attr event, pid_t pid);
  int open_rings(pid_t pid, std::size_t ring_bytes);
  // Its id, or nothing with errno set.
  std::optional<std::uint64_t> open_beside(std::size_t ring, const perf_event_attr& event, pid_t pid,
                                           std::vector<Descriptor>& events);
  void open_first_events(pid_t pid);

  perf_event_attr event_{};
  std::vector<PerfRing> rings_;
  std::vector<int> cpus_;                   // Of each ring.
  std::vector<Descriptor> further_events_;  // Of running threads after the first. They write to the same rings.
  // A thread that starts while whyslow attaches can get one event and inherit another. Only one of them counts.
  absl::flat_hash_map<std::uint64_t, pid_t> opened_for_;  // By event id.
  absl::flat_hash_map<pid_t, pid_t> sampled_through_;
  // A second, faster event on each CPU gives the first samples, so that a run of milliseconds has enough.
  std::vector<Descriptor> first_events_;
  std::set<std::uint64_t> first_event_ids_;
  int first_samples_left_ = 0;
  absl::flat_hash_map<pid_t, Descriptor> anchors_;
  std::uint64_t ended_threads_ = 0;
};

}  // namespace whyslow::profilers
