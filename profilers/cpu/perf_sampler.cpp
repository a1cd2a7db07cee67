#include "profilers/cpu/perf_sampler.h"

#include <bit>

#include "profilers/recording/clock.h"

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

int PerfSampler::attach(const perf_event_attr& event, Tasks& running) {
  constexpr int kMostListings = 3;  // Later ones find the threads that started before their creator had its events.
  for (int listing = 0; listing < kMostListings; ++listing) {
    for (const auto& [tid, task] : running.refresh()) {
      Process& process = processes_[task.pid];
      if (process.threads.contains(tid)) continue;
      const int error = source_.attach_running(event, tid);
      if (error == ESRCH) continue;
      if (error != 0) return error;
      if (process.threads.empty()) target_.modules.add_all(process.space, task.pid, read_live_maps(task.pid, tid));
      process.threads.insert(tid);
    }
  }
  return 0;
}

void PerfSampler::drain(std::uint64_t time, const RunningSampleHandler& handle) {
  while (PerfRing* ring = source_.earliest(time)) {
    read_record(ring->front(), handle);
    ring->pop();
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
      if ((header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) processes_[pid] = {.threads = {pid}};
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
  const std::uint64_t time = fields.take(), event_id = fields.take(), period = fields.take();
  if (!source_.takes_sample_of(event_id, tid)) return;
  unwind::Module* kernel = unwind::Module::kernel().get();
  kernel_frames_.clear();
  for (std::uint64_t count = fields.take(); count > 0; --count) {
    const std::uint64_t address = fields.take();
    if (address < PERF_CONTEXT_MAX) kernel_frames_.push_back({kernel, address - (kernel_frames_.empty() ? 0 : 1)});
  }
  const Observation& seen = observe(pid, tid, time, fields);
  // During exec and exit a thread has no stack of its own, so none was cut.
  const Observation only_kernel{pid, tid, time, {.end = unwind::CallStack::End::complete}};
  handle({in_kernel && seen.stack.frames.empty() ? only_kernel : seen, static_cast<double>(period),
          in_kernel ? 1.0 : 0.0, kernel_frames_});
}

// `fields` starts at the registers.
const Observation& PerfSampler::observe(pid_t pid, pid_t tid, std::uint64_t time, Fields fields) {
  unwind::Registers registers{};
  if (fields.take() != PERF_SAMPLE_REGS_ABI_NONE) {
    const std::string_view packed = fields.take_bytes(sizeof(std::uint64_t) * std::popcount(unwind::kPerfRegisterMask));
    registers = unwind::from_perf_registers(unwind::kPerfRegisterMask, packed.data());
  }
  const std::string_view room = fields.take_bytes(fields.take());
  const std::string_view stack = room.empty() ? room : room.substr(0, fields.take());
  Process& process = processes_[pid];
  const auto walk = [&]() -> const Observation& {
    return target_.observe_copy(pid, tid, time, process.space, registers, stack, stack.size() == room.size());
  };
  const Observation& seen = walk();
  // A full ring loses the records of processes and mappings too, and says so only once that CPU writes again.
  const bool lacks_mapping =
      seen.stack.end == unwind::CallStack::End::unmapped_code && (lost_ > 0 || seen.stack.frames.empty());
  if (!lacks_mapping || time < process.next_refresh) return seen;
  process.next_refresh = now_ns();
  target_.modules.add_all(process.space, pid, read_live_maps(pid, tid));
  return walk();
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
    source_.note_end(tid);
    if (processes_[pid].threads.erase(tid); processes_[pid].threads.empty()) processes_.erase(pid);
    return;
  }
  source_.note_start(creator);
  target_.name_thread(tid, target_.name_of(creator));
  if (pid != parent) processes_[pid] = {processes_[parent].space};
  processes_[pid].threads.insert(tid);
}

}  // namespace whyslow::profilers
