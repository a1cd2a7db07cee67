#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

namespace whyslow::profilers {

// Reads another process's memory, a block at a time, without stopping it.
class LiveMemory {
 public:
  explicit LiveMemory(pid_t tid) : tid_(tid) {}

  // Shorter where the mapping ends.
  std::string copy(std::uint64_t address, std::size_t bytes) const;
  std::optional<std::uint64_t> word(std::uint64_t address);

 private:
  pid_t tid_;
  std::uint64_t block_start_ = 0;
  std::string block_;
};

}  // namespace whyslow::profilers
