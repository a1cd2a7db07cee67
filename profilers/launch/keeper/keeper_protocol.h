#pragma once

#include <sys/resource.h>

#include <cstdint>

// Messages on the socket between whyslow and the keeper, in this order: the pid, Release, Started, Ended.
// Closing the socket ends every process below the keeper.
namespace whyslow::keeper {

// The start and the end of a long log stay; the keeper frees the disk space between them.
inline constexpr std::int64_t kLogPartBytes = std::int64_t{16} << 20;

struct Release {
  std::int64_t timeout_ns;  // 0 for none.
  bool limit_logs;
  bool is_traced;  // whyslow has attached with ptrace, and wants the stops of trace_filter.h.
  bool keep_address_randomization;
};

// The command's first thread at one moment.
struct Reading {
  std::int64_t time_ns;  // On CLOCK_MONOTONIC.
  std::int64_t cpu_ns;
  std::int64_t wait_ns;  // For a processor.
};

struct Started {
  int exec_error;
  Reading first;
};

struct Ended {
  int wait_status;
  bool timed_out;
  std::int64_t elapsed_ns;
  rusage usage;
  Reading last;
};

}  // namespace whyslow::keeper
