#pragma once

#include <atomic>
#include <cstdint>

#include "profilers/agent/ring.h"

// The sampled blocks that are not yet freed. Every free asks, so the usual answer costs one byte's load.
namespace whyslow::agent {

inline constexpr int kLiveRowBits = 14;
inline constinit std::atomic<std::uint8_t> live_in_row[1 << kLiveRowBits]{};

// False when the block's row is full. Its free would then go unseen.
bool remember_block(const void* block);
// False when it was not remembered.
bool forget_block(const void* block);
void note_free_if_sampled(const void* block);

[[gnu::always_inline]] inline bool may_be_sampled(const void* block) {
  const auto row = hash_of_address<kLiveRowBits>(reinterpret_cast<std::uint64_t>(block));
  return live_in_row[row].load(std::memory_order_relaxed) != 0;
}

// Call it before the block is really freed: after that another thread may get the same address.
[[gnu::always_inline]] inline void note_free(const void* block) {
  if (may_be_sampled(block)) [[unlikely]] {
    note_free_if_sampled(block);
  }
}

}  // namespace whyslow::agent
