#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace whyslow::profilers {

// The kernel lowers its limit by itself where samples are slow to take.
std::uint64_t allowed_sample_rate(std::uint64_t wanted);

// The attributes of a libpfm4 event, or of CPU time when `name` is empty. Throws Failure for an unknown name.
perf_event_attr encode_event(const std::string& name, int samples_per_second);

// Such an event never occurs for a user who may sample only user mode.
bool happens_only_in_kernel(const perf_event_attr& event);

std::vector<int> parse_cpu_list(std::string_view list);  // "0-3,8"
// The kernel would open a task's event on the others too, but allows locked memory for these only.
std::vector<int> online_cpus();

// What to do when perf_event_open failed with `error`.
std::string perf_event_remedy(int error);

}  // namespace whyslow::profilers
