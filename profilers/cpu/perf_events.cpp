#include "profilers/cpu/perf_events.h"

#include <fmt/core.h>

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
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  if (const char* problem = encode_with_pfm(name.empty() ? "perf::task-clock" : name.c_str(), &attributes)) {
    throw Failure(
        fmt::format("cannot use the event '{}' on this machine: {}. Events that every machine has include "
                    "page-faults and context-switches; most also have cycles, instructions and cache-misses.",
                    name, problem));
  }
  attributes.exclude_guest = attributes.exclude_host = 0;  // Many virtual counters refuse these.
  if (name.empty()) {
    attributes.sample_period = 1'000'000'000 / samples_per_second;
  } else {
    attributes.freq = 1;
    attributes.sample_freq = allowed_sample_rate(samples_per_second);
  }
  return attributes;
}

std::string perf_event_remedy(int error) {
  if (error == ENOENT || error == EOPNOTSUPP || error == ENODEV || error == EINVAL) {
    return "This machine has no such counter; many virtual machines have none. Leave out --event to sample CPU time.";
  }
  if (error == EMFILE) return "Raise 'ulimit -n': perf_event needs one descriptor for each CPU.";
  if (error == ENOMEM) return "Raise 'ulimit -l'.";
  return "perf_event is refused here; 'whyslow doctor' says why. Without --backend and --event, whyslow uses a timer.";
}

}  // namespace whyslow::profilers
