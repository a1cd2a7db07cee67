#include "profilers/cpu/perf_sampler.h"

#include <sys/sysinfo.h>

#include <algorithm>
#include <bit>
#include <cerrno>

#include "profilers/launch/counters.h"

namespace whyslow::profilers {

// The fields of a record that the kernel wrote, in order.
class PerfSampler::Fields {
 public:
  explicit Fields(std::string_view bytes) : rest_(bytes) {}

  std::string_view take_bytes(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  template <typename Value = std::uint64_t>
  Value take() {
    Value value{};
    take_bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }
  std::string_view text() const { return rest_.substr(0, rest_.find('\0')); }

 private:
  std::string_view rest_;
};

namespace {

// A sample starts with the thread and the time, and every other record ends with them.
std::uint64_t time_of(std::string_view record) {
  perf_event_header header{};
  std::memcpy(&header, record.data(), sizeof header);
  std::uint64_t time = 0;
  std::memcpy(&time, record.data() + (header.type == PERF_RECORD_SAMPLE ? 16 : record.size() - 8), sizeof time);
  return time;
}

}  // namespace

int PerfSampler::attach(perf_event_attr event, pid_t pid) {
  constexpr std::size_t kLargestRing = 4 << 20, kSmallestRing = 64 << 10, kAllRings = 128 << 20;
  constexpr std::size_t kLargestStack = 63 << 10;  // A whole record must fit 16 bits.
  constexpr std::size_t kSamplesInRing = 32;
  event.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
                      PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  event.sample_regs_user = unwind::kPerfRegisterMask;
  event.exclude_callchain_user = 1;
  event.exclude_callchain_kernel = event.exclude_kernel;  // Newer kernels refuse an ordinary user even the request.
  event.disabled = event.enable_on_exec = event.inherit = 1;
  event.mmap = event.mmap2 = event.comm = event.comm_exec = event.task = event.sample_id_all = 1;
  event.use_clockid = 1;
  event.clockid = CLOCK_MONOTONIC;
  // All CPUs share one budget of locked memory, so the rings shrink together, and the stacks with them.
  int error = ENOMEM;
  std::size_t ring_bytes = std::clamp(std::bit_floor(kAllRings / get_nprocs_conf()), kSmallestRing, kLargestRing);
  for (; error == ENOMEM && ring_bytes >= kSmallestRing; ring_bytes /= 2) {
    event.sample_stack_user = std::min(kLargestStack, ring_bytes / kSamplesInRing);
    error = open_rings(event, pid, ring_bytes);
    if (error != 0) rings_.clear();
  }
  return error;
}

int PerfSampler::open_rings(const perf_event_attr& event, pid_t pid, std::size_t ring_bytes) {
  for (int cpu = 0, count = get_nprocs_conf(); cpu < count; ++cpu) {
    Descriptor opened = launch::open_perf_event(event, pid, cpu);
    if (!opened && errno == ENODEV) continue;  // Offline.
    if (!opened) return errno;
    auto ring = PerfRing::map(std::move(opened), ring_bytes);
    if (!ring) return ENOMEM;
    rings_.push_back(std::move(*ring));
  }
  return rings_.empty() ? ENODEV : 0;
}

void PerfSampler::drain(std::uint64_t time, const RunningSampleHandler& handle) {
  for (;;) {
    PerfRing* earliest = nullptr;
    std::uint64_t earliest_time = time;
    for (PerfRing& ring : rings_) {
      if (const std::string_view record = ring.front(); !record.empty() && time_of(record) <= earliest_time) {
        earliest = &ring;
        earliest_time = time_of(record);
      }
    }
    if (earliest == nullptr) return;
    read_record(earliest->front(), handle);
    earliest->pop();
  }
}

void PerfSampler::read_record(std::string_view record, const RunningSampleHandler& handle) {
  Fields fields(record);
  const auto header = fields.take<perf_event_header>();
  switch (header.type) {
    case PERF_RECORD_SAMPLE:
      return read_sample(fields, (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL, handle);
    case PERF_RECORD_MMAP2:
      return read_mapping(fields);
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      return read_task_change(fields, header.type == PERF_RECORD_FORK);
    case PERF_RECORD_COMM: {
      const auto pid = fields.take<pid_t>(), tid = fields.take<pid_t>();
      if ((header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) processes_[pid] = {};
      return target_.name_thread(tid, fields.text());
    }
    case PERF_RECORD_LOST:
      fields.take();  // The event's id.
      lost_ += fields.take();
      return;
    default:
      return;
  }
}

void PerfSampler::read_sample(Fields fields, bool in_kernel, const RunningSampleHandler& handle) {
  const auto pid = fields.take<pid_t>(), tid = fields.take<pid_t>();
  const std::uint64_t time = fields.take(), period = fields.take();
  unwind::Module* kernel = unwind::Module::kernel().get();
  kernel_frames_.clear();
  for (std::uint64_t count = fields.take(); count > 0; --count) {
    const std::uint64_t address = fields.take();
    if (address < PERF_CONTEXT_MAX) kernel_frames_.push_back({kernel, address - (kernel_frames_.empty() ? 0 : 1)});
  }
  unwind::Registers registers{};
  if (fields.take() != PERF_SAMPLE_REGS_ABI_NONE) {
    const std::string_view packed = fields.take_bytes(sizeof(std::uint64_t) * std::popcount(unwind::kPerfRegisterMask));
    registers = unwind::from_perf_registers(unwind::kPerfRegisterMask, packed.data());
  }
  const std::string_view room = fields.take_bytes(fields.take());
  const std::string_view stack = room.empty() ? room : room.substr(0, fields.take());
  const Observation& seen =
      target_.observe_copy(pid, tid, time, processes_[pid].space, registers, stack, stack.size() == room.size());
  // During exec and exit a thread has no stack of its own, so none was cut.
  const Observation only_kernel{pid, tid, time, {.end = unwind::CallStack::End::complete}};
  handle({in_kernel && seen.stack.frames.empty() ? only_kernel : seen, static_cast<double>(period),
          in_kernel ? 1.0 : 0.0, kernel_frames_});
}

void PerfSampler::read_mapping(Fields fields) {
  const auto pid = fields.take<pid_t>();
  fields.take<pid_t>();
  CodeMapping mapping;
  mapping.start = fields.take();
  mapping.end = mapping.start + fields.take();
  mapping.file_offset = fields.take();
  fields.take();  // The device.
  mapping.inode = fields.take();
  fields.take_bytes(16);  // The inode's generation, the protection and the flags.
  mapping.path = fields.text();
  target_.modules.add(processes_[pid].space, pid, mapping);
}

void PerfSampler::read_task_change(Fields fields, bool started) {
  const auto pid = fields.take<pid_t>(), parent = fields.take<pid_t>();
  const auto tid = fields.take<pid_t>(), creator = fields.take<pid_t>();
  if (!started) {
    if (--processes_[pid].threads <= 0) processes_.erase(pid);
    return;
  }
  target_.name_thread(tid, target_.name_of(creator));
  if (pid == parent) {
    ++processes_[pid].threads;
  } else {
    processes_[pid] = {processes_[parent].space};
  }
}

}  // namespace whyslow::profilers
