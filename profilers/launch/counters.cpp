#include "profilers/launch/counters.h"

#include <sys/syscall.h>

namespace whyslow::launch {

Descriptor open_perf_event(const perf_event_attr& attributes, pid_t pid, int cpu) {
  perf_event_attr copy = attributes;  // The kernel may write the size back.
  copy.size = sizeof copy;
  return Descriptor(static_cast<int>(syscall(SYS_perf_event_open, &copy, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

HardwareCounter::HardwareCounter(perf_hw_id event, pid_t pid) {
  perf_event_attr attributes{};
  attributes.type = PERF_TYPE_HARDWARE;
  attributes.config = event;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.disabled = attributes.enable_on_exec = attributes.inherit = 1;
  attributes.exclude_kernel = attributes.exclude_hv = 1;
  event_ = open_perf_event(attributes, pid, -1);
}

std::optional<double> HardwareCounter::read() const {
  struct {
    std::uint64_t count, enabled_ns, running_ns;
  } reading{};
  if (!event_ || ::read(event_.get(), &reading, sizeof reading) != sizeof reading) return std::nullopt;
  if (reading.running_ns == 0) return std::nullopt;
  // The counter may have shared its register with others.
  return static_cast<double>(reading.count) * reading.enabled_ns / reading.running_ns;
}

}  // namespace whyslow::launch
