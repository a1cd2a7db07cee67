#include "profilers/launch/counters.h"

#include <sys/syscall.h>

#include <algorithm>

#include "profilers/launch/process_tree.h"

namespace whyslow::launch {

Descriptor open_perf_event(const perf_event_attr& attributes, pid_t pid, int cpu) {
  perf_event_attr copy = attributes;  // The kernel may write the size back.
  copy.size = sizeof copy;
  return Descriptor(static_cast<int>(syscall(SYS_perf_event_open, &copy, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

HardwareCounter::HardwareCounter(perf_hw_id event, pid_t pid) {
  perf_event_attr attributes{};
  attributes.type = PERF_TYPE_HARDWARE;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.disabled = attributes.enable_on_exec = attributes.inherit = 1;
  attributes.exclude_kernel = attributes.exclude_hv = 1;
  // On a hybrid processor, a plain event counts on the performance cores only.
  std::vector<double> units = numbers_in("/sys/bus/event_source/devices/cpu_atom/type");
  std::ranges::copy(numbers_in("/sys/bus/event_source/devices/cpu_core/type"), std::back_inserter(units));
  if (units.size() < 2) units = {0};
  for (const double unit : units) {
    attributes.config = static_cast<std::uint64_t>(unit) << PERF_PMU_TYPE_SHIFT | event;
    events_.push_back(open_perf_event(attributes, pid, -1));
  }
}

std::optional<double> HardwareCounter::read() const {
  double count = 0, enabled_ns = 0, running_ns = 0;
  for (const Descriptor& event : events_) {
    struct {
      std::uint64_t count, enabled_ns, running_ns;
    } reading{};
    if (!event || ::read(event.get(), &reading, sizeof reading) != sizeof reading) return std::nullopt;
    count += reading.count;
    enabled_ns = reading.enabled_ns;
    running_ns += reading.running_ns;
  }
  if (running_ns == 0) return std::nullopt;
  return count * enabled_ns / running_ns;  // The counter may have shared its register with others.
}

}  // namespace whyslow::launch
