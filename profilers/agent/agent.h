#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <ctime>

#include "profilers/agent/ring.h"
#include "profilers/agent/wrap.h"

// The state of the preloaded library. It uses only libc, starts no thread and keeps no descriptor.
namespace whyslow::agent {

struct ProcessState {
  Ring* ring;  // Null when the agent is idle.
  Settings settings;
  pid_t pid;
  std::atomic<bool> sampled_since_mappings;
};

struct ThreadState {
  std::uint64_t bytes_until_sample;
  AllocationTotals* totals;
  std::uint64_t sampling_interval;  // That bytes_until_sample was drawn with.
  std::uint64_t random;
  std::uint64_t stack_low, stack_high;  // Where the stack may be read directly.
  pid_t tid;
};

inline constinit ProcessState process{};
inline constinit thread_local ThreadState thread{};

// Attaches to the ring, once. Other libraries' constructors can allocate or start threads before the agent's runs.
void start_process();

inline pid_t own_tid() { return thread.tid != 0 ? thread.tid : thread.tid = gettid(); }

inline std::uint64_t read_clock(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  NEXT(clock_gettime)(clock, &time);
  return time.tv_sec * std::uint64_t{1'000'000'000} + time.tv_nsec;
}

class KeepErrno {
 public:
  ~KeepErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

}  // namespace whyslow::agent
