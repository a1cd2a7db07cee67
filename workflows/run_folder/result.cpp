#include "workflows/run_folder/result.h"

#include <fmt/core.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <ctime>
#include <fstream>

#include "support/text.h"
#include "workflows/run_folder/utc.h"

namespace whyslow {
namespace {

// The value of the first "KEY: VALUE" or "KEY=VALUE" line. Reading stops there: /proc/cpuinfo is slow on large
// machines.
std::string system_fact(const char* file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(key)) return std::string(trim(std::string_view(line).substr(key.size()), " \t:=\""));
  }
  return {};
}

}  // namespace

std::map<std::string, std::string> describe_machine() {
  utsname system{};
  uname(&system);
  cpu_set_t allowed;
  const bool restricted = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  std::map<std::string, std::string> machine{
      {"architecture", system.machine},
      {"cores", std::to_string(restricted ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN))},
      {"cpu", system_fact("/proc/cpuinfo", "model name")},
      {"kernel", system.release},
      {"memory", format_bytes(static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE))},
      {"system", system_fact("/etc/os-release", "PRETTY_NAME")}};
  std::erase_if(machine, [](const auto& fact) { return fact.second.empty(); });
  return machine;
}

Result start_result(std::string subcommand, std::string invocation) {
  return {.subcommand = std::move(subcommand),
          .invocation = std::move(invocation),
          .time = format_utc(std::time(nullptr)),
          .machine = describe_machine()};
}

std::string case_title(const Case& entry) {
  std::string title = entry.name;
  for (const auto& [name, value] : entry.params) title += fmt::format(" {}={}", name, value);
  if (entry.metric != "time") title += fmt::format(" [{}]", entry.metric);
  if (entry.phase) title += fmt::format(" [{}]", *entry.phase);
  return title;
}

bool has_failed(const Case& entry) {
  const auto failed = [](const std::optional<SideScores>& side) {
    return side &&
           (side->status == Status::timeout || side->status == Status::crashed || side->status == Status::incorrect);
  };
  return failed(entry.base) || failed(entry.head);
}

}  // namespace whyslow
