#pragma once

#include <absl/container/flat_hash_map.h>
#include <sys/types.h>

#include <deque>
#include <map>

#include "collectors/profile/profile.h"

namespace whyslow::profilers {

// The memory that is live by stack, estimated from sampled blocks: at its peak, and when each process ends.
class LiveHeap {
 public:
  using Bytes = absl::flat_hash_map<Sample, double>;

  // `estimate` is all the memory that the block stands for.
  void allocate(pid_t pid, std::uint64_t address, Sample place, std::uint64_t size, double estimate);
  void free(pid_t pid, std::uint64_t address);
  // Frees whatever lies in the range, also parts of blocks.
  void unmap(pid_t pid, std::uint64_t start, std::uint64_t end);
  void end_process(pid_t pid);
  void end_all();

  const Bytes& at_peak() const { return at_peak_; }
  const Bytes& at_exit() const { return at_exit_; }

 private:
  struct Block {
    Sample place;
    std::uint64_t size;
    double counted, estimate;
    std::uint64_t serial;
  };
  struct YoungBlock {
    pid_t pid;
    std::uint64_t address, serial;
  };
  void count_in_full(Block& block);
  void change(Sample place, double bytes);

  absl::flat_hash_map<pid_t, std::map<std::uint64_t, Block>> blocks_;
  std::deque<YoungBlock> young_;
  std::uint64_t next_serial_ = 0;
  double live_ = 0, peak_ = 0;
  Bytes at_peak_, since_peak_, at_exit_;
};

}  // namespace whyslow::profilers
