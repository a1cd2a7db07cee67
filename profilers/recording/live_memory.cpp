#include "profilers/recording/live_memory.h"

#include <sys/uio.h>

#include <algorithm>

#include "collectors/unwind/stack_memory.h"

namespace whyslow::profilers {

std::string LiveMemory::copy(std::uint64_t address, std::size_t bytes) const {
  std::string content(bytes, '\0');
  const iovec local{content.data(), bytes}, remote{reinterpret_cast<void*>(address), bytes};
  content.resize(std::max<ssize_t>(0, process_vm_readv(tid_, &local, 1, &remote, 1, 0)));
  return content;
}

std::optional<std::uint64_t> LiveMemory::word(std::uint64_t address) {
  constexpr std::size_t kBlockBytes = 16 << 10;
  constexpr std::uint64_t kPageBytes = 4096;
  if (const auto known = unwind::StackMemory{block_start_, block_}.read(address)) return known;
  block_start_ = address - address % kPageBytes;  // A frame's saved registers lie just below its return address.
  block_ = copy(block_start_, kBlockBytes);
  return unwind::StackMemory{block_start_, block_}.read(address);
}

}  // namespace whyslow::profilers
