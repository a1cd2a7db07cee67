#pragma once

#include <cstddef>

#include "profilers/agent/agent.h"

namespace whyslow::agent {

// Counts an allocation that is not due for a sample. False when it is due, or the thread's first.
[[gnu::always_inline]] inline bool count_unsampled(std::size_t size) {
  if (size >= thread.bytes_until_sample) [[unlikely]] {
    return false;
  }
  thread.bytes_until_sample -= size;
  thread.totals->bytes += size;
  ++thread.totals->count;
  return true;
}

// For an allocation that count_unsampled refused, once it is made. A null block does not count.
void note_allocation(const void* block, std::size_t size, RecordKind kind = RecordKind::allocated);

}  // namespace whyslow::agent
