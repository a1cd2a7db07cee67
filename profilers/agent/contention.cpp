#include "profilers/agent/contention.h"

#include "profilers/agent/adaptive_interval.h"
#include "profilers/agent/emit.h"

namespace whyslow::agent {
namespace {

constexpr std::uint64_t kLeastWaitIntervalNs = 100;
constinit AdaptiveInterval waiter_interval(kLeastWaitIntervalNs), holder_interval(kLeastWaitIntervalNs);

}  // namespace

std::uint64_t begin_wait(const volatile void* lock) {
  const std::uint64_t now = read_clock();
  Contention& contention = contention_of(lock);
  if (contention.waiters.load(std::memory_order_relaxed) == 0) contention.since.store(now, std::memory_order_relaxed);
  contention.lock.store(lock, std::memory_order_relaxed);
  contention.waiters.fetch_add(1, std::memory_order_release);
  return now;
}

void end_wait(const volatile void* lock, LockType type, std::uint64_t start) {
  contention_of(lock).waiters.fetch_sub(1, std::memory_order_relaxed);
  sample_wait(RecordKind::lock_wait, lock, type, read_clock() - start);
}

std::uint64_t waiting_caused(const volatile void* lock) {
  Contention& contention = contention_of(lock);
  const std::uint32_t waiters = contention.waiters.load(std::memory_order_acquire);
  if (contention.lock.load(std::memory_order_relaxed) != lock) return 0;
  const std::uint64_t now = read_clock(), since = contention.since.exchange(now, std::memory_order_relaxed);
  return now > since ? waiters * (now - since) : 0;
}

// A wait longer than the interval is always recorded. A shorter one is recorded in proportion to its length, and then
// stands for a whole interval.
void sample_wait(RecordKind kind, const volatile void* lock, LockType type, std::uint64_t waited_ns) {
  AdaptiveInterval& sampling = kind == RecordKind::lock_wait ? waiter_interval : holder_interval;
  const std::uint64_t interval = sampling.current();
  if (waited_ns < interval && random_fraction() * interval > waited_ns) return;
  emit_with_stack({kind, type, reinterpret_cast<std::uint64_t>(lock), std::max(waited_ns, interval), waited_ns});
  sampling.note_sample();
}

}  // namespace whyslow::agent
