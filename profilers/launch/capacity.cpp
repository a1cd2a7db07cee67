#include "profilers/launch/capacity.h"

#include <sched.h>

#include <algorithm>
#include <cmath>

#include "profilers/launch/process_tree.h"
#include "support/files.h"
#include "support/text.h"

namespace whyslow::launch {
namespace {

// Those of both versions, from whyslow's own upwards. In a container only the topmost may exist.
std::vector<fs::path> control_groups(std::string_view controller) {
  const std::string memberships = try_read_file("/proc/self/cgroup").value_or("");
  std::vector<fs::path> folders;
  for (std::string_view line : split(memberships, "\n")) {
    line.remove_prefix(line.find(':') + 1);
    const std::string_view names = line.substr(0, line.find(':'));
    if (!names.empty() && std::ranges::count(split(names, ","), controller) == 0) continue;
    for (fs::path group = fs::path(line.substr(names.size() + 1)).relative_path();; group = group.parent_path()) {
      folders.push_back(fs::path("/sys/fs/cgroup") / names / group);
      if (group.empty()) break;
    }
  }
  return folders;
}

cpu_set_t own_processors() {
  cpu_set_t processors{};
  sched_getaffinity(0, sizeof processors, &processors);
  return processors;
}

}  // namespace

double processor_quota() {
  double least = HUGE_VAL;
  for (const fs::path& group : control_groups("cpu")) {
    std::vector<double> quota_and_period;
    for (const char* file : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"})
      std::ranges::copy(numbers_in(group / file), std::back_inserter(quota_and_period));
    if (quota_and_period.size() == 2 && quota_and_period[0] > 0)
      least = std::min(least, quota_and_period[0] / quota_and_period[1]);
  }
  return least;
}

double available_memory_bytes() {
  const std::string memory = try_read_file("/proc/meminfo").value_or("");
  const auto words = split(memory);
  const auto label = std::ranges::find(words, "MemAvailable:");
  double least = words.end() - label > 1 ? parse_number<double>(label[1]).value_or(0) * 1024 : 0;
  for (const fs::path& group : control_groups("memory")) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      for (const double limit : numbers_in(group / file)) least = std::min(least, limit);
    }
  }
  return least;
}

double idle_processor_ns() {
  constexpr std::size_t kIdle = 4, kIdleForDisk = 5;  // Columns of a "cpuN" line.
  const cpu_set_t processors = own_processors();
  const std::string table = try_read_file("/proc/stat").value_or("");
  double ticks = 0;
  for (const std::string_view line : split(table, "\n")) {
    if (!line.starts_with("cpu")) break;
    const auto words = split(line);
    const auto processor = parse_number<int>(words[0].substr(3));
    if (!processor || words.size() <= kIdleForDisk || !CPU_ISSET(*processor, &processors)) continue;
    ticks += parse_number<double>(words[kIdle]).value_or(0) + parse_number<double>(words[kIdleForDisk]).value_or(0);
  }
  return ticks * 1e9 / static_cast<double>(sysconf(_SC_CLK_TCK));
}

int usable_processors() {
  const cpu_set_t processors = own_processors();
  return CPU_COUNT(&processors);
}

}  // namespace whyslow::launch
