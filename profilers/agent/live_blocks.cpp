#include "profilers/agent/live_blocks.h"

#include "profilers/agent/emit.h"

namespace whyslow::agent {
namespace {

constexpr int kRowCapacity = 16;
constinit std::atomic<const void*> live_rows[1 << kLiveRowBits][kRowCapacity]{};

}  // namespace

bool remember_block(const void* block) {
  const auto row = hash_of_address<kLiveRowBits>(reinterpret_cast<std::uint64_t>(block));
  for (auto& place : live_rows[row]) {
    const void* present = nullptr;
    if (place.compare_exchange_strong(present, block, std::memory_order_relaxed)) {
      live_in_row[row].fetch_add(1, std::memory_order_relaxed);
      return true;
    }
    if (present == block) return true;
  }
  return false;
}

bool forget_block(const void* block) {
  if (block == nullptr) return false;
  const auto row = hash_of_address<kLiveRowBits>(reinterpret_cast<std::uint64_t>(block));
  for (auto& place : live_rows[row]) {
    if (place.load(std::memory_order_relaxed) != block) continue;
    live_in_row[row].fetch_sub(1, std::memory_order_relaxed);
    place.store(nullptr, std::memory_order_relaxed);
    return true;
  }
  return false;
}

[[gnu::noinline]] void note_free_if_sampled(const void* block) {
  if (forget_block(block)) emit({.kind = RecordKind::freed, .subject = reinterpret_cast<std::uint64_t>(block)});
}

}  // namespace whyslow::agent
