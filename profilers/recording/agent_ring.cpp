#include "profilers/recording/agent_ring.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "profilers/recording/clock.h"
#include "support/failure.h"

namespace whyslow::profilers {

using agent::kSlotCount;

AgentRing::AgentRing() : file_(memfd_create("whyslow-ring", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  if (file_ && ftruncate(file_.get(), sizeof(agent::Ring)) == 0) {
    fcntl(file_.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW);
    ring_ = map_shared<agent::Ring>(file_.get(), sizeof(agent::Ring));
  }
  if (!ring_) throw system_failure("create 18 MB of shared memory for samples", "Check 'ulimit -v', '-f' and '-n'.");
  ring_->magic = agent::kRingMagic;
}

std::string AgentRing::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.get()); }

bool AgentRing::is_committed(std::uint32_t number) const {
  return ring_->slots[number % kSlotCount].committed.load(std::memory_order_acquire) == number + 1;
}

std::optional<AgentRecord> AgentRing::record_in(std::uint32_t number) const {
  constexpr std::uint64_t kLargestAmount = std::uint64_t{1} << 52;
  const char* start = ring_->bytes + ring_->slots[number % kSlotCount].first_byte % agent::kRingBytes;
  AgentRecord record;
  std::memcpy(static_cast<agent::Record*>(&record), start, sizeof(agent::Record));
  if (record.kind > agent::RecordKind::timed_loop || record.lock_type > agent::LockType::futex || record.pid <= 0 ||
      record.payload_bytes > agent::kMaxPayloadBytes || record.weight > kLargestAmount ||
      record.amount > kLargestAmount) {
    return std::nullopt;
  }
  record.thread_name[sizeof record.thread_name - 1] = '\0';
  record.payload = {start + sizeof(agent::Record), record.payload_bytes};
  return record;
}

// An empty ring starts again from its first byte: pages that were used before cost the benchmark no faults, and fewer
// cache misses.
void AgentRing::drain(const std::function<void(const AgentRecord&)>& handle, bool last) {
  constexpr std::uint32_t kReusedBytes = 1 << 20;
  constexpr int kMostAttempts = 3;  // Each has less to read, so fewer records arrive meanwhile.
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    read_waiting(handle, last);
    const std::uint32_t offset = tail_.byte % agent::kRingBytes;
    if (offset < kReusedBytes) return;
    const agent::Cursor start{tail_.slot, tail_.byte - offset + agent::kRingBytes};
    // Until the tail follows, writers have room for `offset` bytes.
    if (agent::Cursor empty = tail_; ring_->head.compare_exchange_strong(empty, start, std::memory_order_relaxed))
      return ring_->tail.store(tail_ = start, std::memory_order_release);
  }
}

void AgentRing::read_waiting(const std::function<void(const AgentRecord&)>& handle, bool last) {
  // Longer than a writer is preempted for, and shorter than the ring takes to fill.
  constexpr std::uint64_t kWriterIsDeadNs = 200'000'000;
  const agent::Cursor head = ring_->head.load(std::memory_order_relaxed);
  overwritten_ |= ring_->magic != agent::kRingMagic || head.slot - tail_.slot > kSlotCount;
  while (!overwritten_ && tail_.slot != head.slot) {
    if (is_committed(tail_.slot)) {
      const auto record = record_in(tail_.slot);
      record ? handle(*record) : void(++skipped_);
      const agent::Slot& slot = ring_->slots[tail_.slot % kSlotCount];
      tail_.byte = slot.first_byte + slot.size;
    } else {
      if (stalled_since_ == 0) stalled_since_ = now_ns();
      if (!last && now_ns() - stalled_since_ < kWriterIsDeadNs) return;
      ++skipped_;
    }
    stalled_since_ = 0;
    ++tail_.slot;
    // Publish last: writers may reuse the bytes once they see it.
    ring_->tail.store(tail_, std::memory_order_release);
  }
}

std::optional<AgentRecord> AgentRing::next_mappings_of(int pid) const {
  const std::uint32_t waiting = std::min(ring_->head.load().slot - tail_.slot, kSlotCount);
  for (std::uint32_t ahead = 0; ahead < waiting; ++ahead) {
    auto record = is_committed(tail_.slot + ahead) ? record_in(tail_.slot + ahead) : std::nullopt;
    if (record && record->pid == pid && record->kind == agent::RecordKind::mappings) return record;
  }
  return std::nullopt;
}

std::uint64_t AgentRing::lost_records() const { return skipped_ + (overwritten_ ? 0 : ring_->lost_records.load()); }

}  // namespace whyslow::profilers
