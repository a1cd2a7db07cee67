#include "profilers/agent/emit.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <algorithm>
#include <cstring>

#include "profilers/agent/agent.h"
#include "profilers/agent/python_tracebacks.h"

namespace whyslow::agent {
namespace {

// Reserves a record, and commits it when it goes out of scope.
class Reservation {
 public:
  Reservation(const Event& event, std::uint64_t payload_bytes) : size_((sizeof(Record) + payload_bytes + 63) & ~63U) {
    Ring& ring = *process.ring;
    start_ = ring.head.load(std::memory_order_relaxed);
    for (;;) {
      // Acquire: the reader is done with everything before the tail.
      const Cursor tail = ring.tail.load(std::memory_order_acquire);
      const bool fits = start_.slot - tail.slot < kSlotCount && start_.byte - tail.byte <= kRingBytes - size_;
      const Cursor next = fits ? Cursor{start_.slot + 1, start_.byte + size_} : start_;
      if (!ring.head.compare_exchange_weak(start_, next, std::memory_order_relaxed)) continue;
      if (fits) break;
      ring.lost_records.fetch_add(1, std::memory_order_relaxed);
      return;
    }
    record = reinterpret_cast<Record*>(ring.bytes + (start_.byte % kRingBytes & ~63U));
    record->kind = event.kind;
    record->lock_type = event.lock_type;
    record->pid = process.pid;
    record->tid = own_tid();
    record->time = read_clock();
    record->subject = event.subject;
    record->weight = event.weight;
    record->amount = event.amount;
    record->payload_bytes = payload_bytes;
    record->thread_name[0] = '\0';
    record->registers.known = 0;
  }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  ~Reservation() {
    if (record == nullptr) return;
    Slot& slot = process.ring->slots[start_.slot % kSlotCount];
    slot.first_byte = start_.byte;
    slot.size = size_;
    slot.committed.store(start_.slot + 1, std::memory_order_release);
  }

  char* payload() const { return reinterpret_cast<char*>(record + 1); }
  void name_thread() const { NEXT(syscall)(SYS_prctl, PR_GET_NAME, record->thread_name, 0, 0, 0); }

  Record* record = nullptr;  // Null when the ring is full.

 private:
  std::uint32_t size_;
  Cursor start_{};
};

// The end of a coroutine's or a signal handler's stack is not known. The kernel's copy stops there without a fault.
std::uint64_t copy_foreign_stack(char* copy, std::uint64_t from, std::uint64_t bytes) {
  const iovec local{copy, bytes}, remote{reinterpret_cast<void*>(from), bytes};
  return std::max<ssize_t>(0, process_vm_readv(own_tid(), &local, 1, &remote, 1, 0));
}

void emit_with_registers(const Event& event, const unwind::Registers& registers) {
  constexpr std::uint64_t kForeignStackBytes = 32 << 10;
  if (process.ring == nullptr) return;
  const KeepErrno keep;
  emit_traceback();
  const std::uint64_t sp = registers.sp();
  const bool own_stack = sp >= thread.stack_low && sp < thread.stack_high;
  const auto bytes = own_stack ? std::min<std::uint64_t>(thread.stack_high - sp, kMaxPayloadBytes) : kForeignStackBytes;
  process.sampled_since_mappings.store(true, std::memory_order_relaxed);
  const Reservation space(event, bytes);
  if (space.record == nullptr) return;
  space.name_thread();
  space.record->registers = registers;
  if (own_stack) {
    std::memcpy(space.payload(), reinterpret_cast<const void*>(sp), bytes);
  } else {
    space.record->payload_bytes = copy_foreign_stack(space.payload(), sp, bytes);
  }
}

// Moves the lines of executable mappings to the front, and returns their length.
std::size_t keep_code_lines(char* text, std::size_t length) {
  std::size_t kept = 0;
  for (char* line = text; char* end = static_cast<char*>(std::memchr(line, '\n', text + length - line));
       line = end + 1) {
    const char* permissions = static_cast<char*>(std::memchr(line, ' ', end - line));
    const std::size_t size = end + 1 - line;
    if (permissions == nullptr || permissions[3] != 'x' || kept + size > kMaxPayloadBytes) continue;
    std::memmove(text + kept, line, size);
    kept += size;
  }
  return kept;
}

std::size_t read_own_mappings(char* text, std::size_t capacity) {
  // Raw calls, which are not cancellation points.
  const long file = NEXT(syscall)(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  std::size_t length = 0;
  for (long count = 0; (count = NEXT(syscall)(SYS_read, file, text + length, capacity - length)) > 0;) length += count;
  NEXT(syscall)(SYS_close, file);
  return keep_code_lines(text, length);
}

}  // namespace

void emit(const Event& event, std::string_view payload) {
  if (process.ring == nullptr) return;
  const Reservation space(event, payload.size());
  if (space.record != nullptr) std::ranges::copy(payload, space.payload());
}

void emit_with_stack(const Event& event, const ucontext_t& context) {
  unwind::Registers registers;
  unwind::read_context(context, registers);
  emit_with_registers(event, registers);
}

[[gnu::noinline]] void emit_with_stack(const Event& event) {
  unwind::Registers registers;
  unwind::read_own_registers(registers);
  emit_with_registers(event, registers);
  asm volatile("");  // No tail call: this frame must stand while the stack is copied.
}

void emit_mappings(const Event& event) {
  constexpr std::size_t kScratchBytes = 8 << 20;
  const KeepErrno keep;
  char* text = static_cast<char*>(map_memory(kScratchBytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE));
  const std::size_t length = text != nullptr ? read_own_mappings(text, kScratchBytes) : 0;
  if (const Reservation space(event, length); space.record != nullptr) {
    space.name_thread();
    if (length > 0) std::memcpy(space.payload(), text, length);
  }
  if (text != nullptr) unmap_memory(text, kScratchBytes);
}

void emit_mappings_if_needed() {
  if (process.sampled_since_mappings.exchange(false)) emit_mappings({.kind = RecordKind::mappings});
}

bool ring_is_filling_up() {
  const Ring& ring = *process.ring;
  return ring.head.load(std::memory_order_relaxed).byte - ring.tail.load(std::memory_order_relaxed).byte >
         kRingBytes / 4;
}

void* map_memory(std::size_t bytes, int flags, int file) {
  const long address = NEXT(syscall)(SYS_mmap, 0L, bytes, long{PROT_READ | PROT_WRITE}, long{flags}, long{file}, 0L);
  return address == -1 ? nullptr : reinterpret_cast<void*>(address);
}

void unmap_memory(void* memory, std::size_t bytes) { NEXT(syscall)(SYS_munmap, memory, bytes); }

}  // namespace whyslow::agent
