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
};

struct Started {
  int exec_error;
};

struct Ended {
  int wait_status;
  bool timed_out;
  std::int64_t elapsed_ns;
  rusage usage;
};

}  // namespace whyslow::keeper
