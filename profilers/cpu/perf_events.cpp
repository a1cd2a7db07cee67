#include "profilers/cpu/perf_events.h"

#include <fmt/core.h>
#include <sys/sysinfo.h>

#include <cerrno>

#include "profilers/cpu/pfm_encoding.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace whyslow::profilers {

std::uint64_t allowed_sample_rate(std::uint64_t wanted) {
  const std::string most = try_read_file("/proc/sys/kernel/perf_event_max_sample_rate").value_or("");
  return std::min(wanted, parse_number<std::uint64_t>(trim(most)).value_or(wanted));
}

perf_event_attr encode_event(const std::string& name, int samples_per_second) {
  perf_event_attr attributes{.size = sizeof attributes};
  // Not through libpfm, which knows no event at all where the kernel lacks perf_event.
  if (name.empty()) {
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.config = PERF_COUNT_SW_TASK_CLOCK;
    attributes.sample_period = 1'000'000'000 / samples_per_second;
    return attributes;
  }
  if (const char* problem = encode_with_pfm(name.c_str(), &attributes)) {
    throw Failure(
        fmt::format("cannot use the event '{}' on this machine: {}. Every machine with perf_event has page-faults; "
                    "most also have cycles, instructions and cache-misses.",
                    name, problem));
  }
  attributes.exclude_guest = attributes.exclude_host = 0;  // Many virtual counters refuse these.
  attributes.freq = 1;
  attributes.sample_freq = allowed_sample_rate(samples_per_second);
  return attributes;
}

bool happens_only_in_kernel(const perf_event_attr& event) {
  return event.type == PERF_TYPE_TRACEPOINT ||
         (event.type == PERF_TYPE_SOFTWARE &&
          (event.config == PERF_COUNT_SW_CONTEXT_SWITCHES || event.config == PERF_COUNT_SW_CPU_MIGRATIONS ||
           event.config == PERF_COUNT_SW_CGROUP_SWITCHES));
}

std::vector<int> parse_cpu_list(std::string_view list) {
  std::vector<int> cpus;
  for (const std::string_view range : split(list, ",\n")) {
    const int last = parse_number<int>(range.substr(range.find('-') + 1)).value_or(-1);
    for (int cpu = parse_number<int>(range.substr(0, range.find('-'))).value_or(0); cpu <= last; ++cpu)
      cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<int> online_cpus() {
  return parse_cpu_list(
      try_read_file("/sys/devices/system/cpu/online").value_or(fmt::format("0-{}", get_nprocs() - 1)));
}

std::string perf_event_remedy(int error) {
  if (error == ENOENT || error == EOPNOTSUPP || error == ENODEV || error == EINVAL) {
    return "This machine has no such counter; many virtual machines have none. Leave out --event to sample CPU time.";
  }
  if (error == EMFILE)
    return "Raise 'ulimit -n': perf_event needs a descriptor for each CPU, and with --pid for each thread on each.";
  if (error == ENOMEM) return "Raise 'ulimit -l'.";
  return "perf_event is refused here; 'whyslow doctor' says why. Without --backend and --event, whyslow uses a timer.";
}

}  // namespace whyslow::profilers
