#include "profilers/cpu/perf_source.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <bit>
#include <cerrno>

#include "collectors/unwind/architecture.h"
#include "profilers/cpu/perf_events.h"
#include "profilers/launch/counters.h"

namespace whyslow::profilers {
namespace {

constexpr std::size_t kSamplesInRing = 32;  // At least.

std::uint64_t time_of(std::string_view record) {
  perf_event_header header{};
  std::memcpy(&header, record.data(), sizeof header);
  std::uint64_t time = 0;
  std::memcpy(&time, record.data() + (header.type == PERF_RECORD_SAMPLE ? 16 : record.size() - 16), sizeof time);
  return time;
}

perf_event_attr with_process_records(perf_event_attr event) {
  event.mmap = event.mmap2 = event.comm = event.comm_exec = event.task = 1;
  return event;
}

}  // namespace

int PerfSource::attach_held(perf_event_attr event, pid_t pid) {
  event.disabled = event.enable_on_exec = 1;
  const int error = open_rings(event, pid);
  if (error == 0 && event.freq != 0) open_first_events(pid);
  return error;
}

int PerfSource::attach_running(const perf_event_attr& event, pid_t thread) {
  if (rings_.empty()) return open_rings(event, thread);
  for (std::size_t ring = 0; ring < rings_.size(); ++ring) {
    const auto id = open_beside(ring, with_process_records(event_), thread, further_events_);
    if (!id) return errno;
    opened_for_[*id] = thread;
  }
  return 0;
}

int PerfSource::open_rings(perf_event_attr event, pid_t pid) {
  constexpr std::size_t kLargestRing = 4 << 20, kSmallestRing = 64 << 10, kAllRings = 128 << 20;
  constexpr std::size_t kLargestStack = 63 << 10;  // A whole record must fit 16 bits.
  event.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
                      PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  event.sample_regs_user = unwind::kPerfRegisterMask;
  event.exclude_callchain_user = 1;
  event.exclude_callchain_kernel = event.exclude_kernel;  // Newer kernels refuse an ordinary user even the request.
  event.inherit = event.sample_id_all = 1;
  event.use_clockid = 1;
  event.clockid = CLOCK_MONOTONIC;
  // Nothing waits on the rings, and each wake-up would cost the benchmark another interrupt.
  event.watermark = 1;
  event.wakeup_watermark = kLargestRing;
  event_ = event;
  // All CPUs share one budget of locked memory, so the rings shrink together, and the stacks with them.
  int error = ENOMEM;
  cpus_ = online_cpus();
  std::size_t ring_bytes = std::clamp(std::bit_floor(kAllRings / cpus_.size()), kSmallestRing, kLargestRing);
  for (; error == ENOMEM && ring_bytes >= kSmallestRing; ring_bytes /= 2) {
    event_.sample_stack_user = std::min(kLargestStack, ring_bytes / kSamplesInRing);
    error = open_rings(pid, ring_bytes);
    if (error != 0) rings_.clear();
  }
  return error;
}

int PerfSource::open_rings(pid_t pid, std::size_t ring_bytes) {
  for (const int cpu : cpus_) {
    Descriptor opened = launch::open_perf_event(with_process_records(event_), pid, cpu);
    if (!opened) return errno;
    auto ring = PerfRing::map(std::move(opened), ring_bytes);
    if (!ring) return ENOMEM;
    rings_.push_back(std::move(*ring));
  }
  return 0;
}

std::optional<std::uint64_t> PerfSource::open_beside(std::size_t ring, const perf_event_attr& event, pid_t pid,
                                                     std::vector<Descriptor>& events) {
  const Descriptor& opened = events.emplace_back(launch::open_perf_event(event, pid, cpus_[ring]));
  std::uint64_t id = 0;
  if (!opened || ioctl(opened.get(), PERF_EVENT_IOC_SET_OUTPUT, rings_[ring].descriptor()) != 0 ||
      ioctl(opened.get(), PERF_EVENT_IOC_ID, &id) != 0) {
    return std::nullopt;
  }
  return id;
}

// The rate of an event cannot be changed once threads have inherited it, but closing it ends it everywhere. The first
// samples have smaller stacks, so that all of them fit a ring however late it is read.
void PerfSource::open_first_events(pid_t pid) {
  constexpr std::uint64_t kFirstRate = 10'000;
  constexpr int kStackDivisor = 4;
  perf_event_attr event = event_;
  event.sample_freq = allowed_sample_rate(kFirstRate);
  event.sample_stack_user /= kStackDivisor;
  if (event.sample_freq <= event_.sample_freq) return;
  for (std::size_t at = 0; at < rings_.size(); ++at) {
    const auto id = open_beside(at, event, pid, first_events_);
    if (!id) return first_events_.clear();
    first_event_ids_.insert(*id);
  }
  first_samples_left_ = kSamplesInRing * (kStackDivisor - 1);
}

bool PerfSource::takes_sample_of(std::uint64_t event_id, pid_t tid) {
  if (!opened_for_.empty()) {
    const pid_t origin = opened_for_[event_id];
    return sampled_through_.try_emplace(tid, origin).first->second == origin;
  }
  const bool is_first = first_event_ids_.contains(event_id);
  if (first_samples_left_ == 0) return !is_first;
  if (is_first && --first_samples_left_ == 0) first_events_.clear();
  return is_first;
}

PerfRing* PerfSource::earliest(std::uint64_t time) {
  PerfRing* found = nullptr;
  for (PerfRing& ring : rings_) {
    if (const std::string_view record = ring.front(); !record.empty() && time_of(record) <= time) {
      found = &ring;
      time = time_of(record);
    }
  }
  return found;
}

double PerfSource::counted() const {
  double total = 0;
  const auto add = [&](int event) {
    std::uint64_t count = 0;
    if (read(event, &count, sizeof count) == sizeof count) total += static_cast<double>(count);
  };
  for (const PerfRing& ring : rings_) add(ring.descriptor());
  for (const Descriptor& event : further_events_) add(event.get());
  return total;
}

// When the CPU passes from a thread to one that inherited all its events, the kernel swaps the two sets instead of
// reloading them. A brief thread then ends with the period that its creator had begun, and a creator of many is never
// sampled. One more event, which is not inherited, prevents the swap. That slows switches, so it waits for such a case.
void PerfSource::note_start(pid_t creator) {
  constexpr std::size_t kFewEndedThreads = 8, kMostAnchors = 64;
  if (ended_threads_ < kFewEndedThreads || anchors_.size() >= kMostAnchors || anchors_.contains(creator)) return;
  perf_event_attr anchor = event_;  // Of the same kind: before Linux 6.2, software and hardware events were two sets.
  anchor.inherit = anchor.enable_on_exec = 0;
  anchor.disabled = 1;
  anchors_[creator] = launch::open_perf_event(anchor, creator, cpus_.front());
}

void PerfSource::note_end(pid_t tid) {
  ++ended_threads_;
  anchors_.erase(tid);
  sampled_through_.erase(tid);
}

}  // namespace whyslow::profilers
