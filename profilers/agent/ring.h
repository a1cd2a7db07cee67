#pragma once

#include <atomic>
#include <cstdint>

#include "collectors/unwind/architecture.h"

// The shared memory through which every process of the benchmark writes to whyslow. The benchmark can overwrite any of
// it, so neither side trusts what it reads there to stay in bounds.
namespace whyslow::agent {

inline constexpr char kRingVariable[] = "WHYSLOW_RING";
inline constexpr std::uint64_t kRingMagic = 0x31676e6972737977;

inline constexpr std::uint32_t kRingBytes = 16 << 20;
inline constexpr std::uint32_t kSlotCount = 1 << 16;
inline constexpr std::uint32_t kMaxPayloadBytes = 256 << 10;
inline constexpr std::uint32_t kTotalsCount = 4096;
inline constexpr int kWakerBits = 12;

enum class RecordKind : std::uint32_t {
  started,    // A new program image. The payload is its mappings.
  forked,     // `subject` is the parent's pid.
  mappings,   // The payload is the lines of /proc/PID/maps that hold code.
  remapped,   // The same, after dlclose or a failed exec. Mappings that it does not list are gone.
  ended,      // The process is about to exit, or to exec if `subject` is 1.
  cpu,        // `weight` is CPU time since the thread's last sample, `amount` the part of it in the kernel.
  cpu_total,  // The thread is about to end. `weight` is all its CPU time, `amount` that since its last sample.
  lock_wait,  // `subject` is the lock, `amount` the wait, `weight` all the waiting that this record stands for.
  lock_held,  // The same, from the thread that made others wait.
  allocated,  // `subject` is the block, `amount` its size, `weight` the mean number of bytes between samples.
  mapped,     // The same, for an anonymous mapping.
  freed,
  unmapped,   // `subject` is the start of a range of pages, `amount` its size.
  traceback,  // The payload is Python's traceback, for the thread's next record.
  traceback_after_wait,
  timed_loop,  // `subject` is 1 where the thread's timer starts, and 0 where it stops.
};

enum class LockType : std::uint32_t { mutex, rwlock, spinlock, semaphore, futex };

// Followed by its payload, which for a sample is the stack from the stack pointer up.
struct Record {
  RecordKind kind;
  LockType lock_type;
  std::int32_t pid, tid;
  std::uint64_t time;
  std::uint64_t subject;
  std::uint64_t weight;
  std::uint64_t amount;
  std::uint64_t payload_bytes;
  char thread_name[16];
  unwind::Registers registers;
};

struct Settings {
  std::int64_t timer_interval_ns;  // 0 for no timer.
  bool timer_fires_once;           // Beside perf_event, which misses threads shorter than its period.
  bool locks;
  bool allocations;
  bool wakers;
  bool timed_loop;
  bool leaves_jvms;  // To Flight Recorder.
};

// Both counts only grow, and wrap around. Aligned, or clang calls libatomic for it.
struct alignas(8) Cursor {
  std::uint32_t slot;
  std::uint32_t byte;
};

// A writer reserves a slot and its bytes in one step, and commits the slot last. Slots have fixed places, so the
// reader can pass one whose writer died without knowing its size.
struct Slot {
  std::atomic<std::uint32_t> committed;  // The slot's number plus one.
  std::uint32_t first_byte;
  std::uint32_t size;
};

// Owned by one thread at a time, and never reset. The first is shared by threads that found none free.
struct alignas(64) AllocationTotals {
  std::uint64_t bytes;
  std::uint64_t count;
  std::atomic<bool> taken;
};

// The thread that last signalled a condition variable or semaphore, by its address; or that last used one of these.
constexpr std::uint64_t futex_key(std::uint64_t address) { return address + 1; }  // No other object's address is odd.
constexpr std::uint64_t descriptor_key(std::uint64_t pid, std::uint64_t descriptor) {
  return (pid * 1024 + descriptor) * 4 + 2;
}
struct Waker {
  std::atomic<std::uint32_t> address_bits;
  std::atomic<std::int32_t> tid;
};

struct Ring {
  std::uint64_t magic;
  Settings settings;
  std::atomic<std::uint64_t> lost_records;
  std::atomic<std::uint32_t> totals_in_use;
  std::atomic<std::uint32_t> own_allocators;  // Processes whose malloc does not pass through the agent.
  alignas(64) std::atomic<Cursor> head;
  alignas(64) std::atomic<Cursor> tail;
  Waker wakers[1 << kWakerBits];
  AllocationTotals totals[kTotalsCount];
  Slot slots[kSlotCount];
  // A record that would wrap runs on into the spare bytes at the end instead.
  alignas(64) char bytes[kRingBytes + sizeof(Record) + kMaxPayloadBytes + 64];
};

template <int Bits>
constexpr std::uint64_t hash_of_address(std::uint64_t address) {
  return address * 0x9e3779b97f4a7c15 >> (64 - Bits);
}

}  // namespace whyslow::agent
