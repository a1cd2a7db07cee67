#include "support/machine.h"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>

#include "support/text.h"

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

int usable_cpus() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
}

std::map<std::string, std::string> describe_machine() {
  utsname system{};
  uname(&system);

  std::map<std::string, std::string> machine{
      {"architecture", system.machine},
      {"cores", std::to_string(usable_cpus())},
      {"cpu", system_fact("/proc/cpuinfo", "model name")},
      {"kernel", system.release},
      {"memory", format_bytes(static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE))},
      {"system", system_fact("/etc/os-release", "PRETTY_NAME")}};
  std::erase_if(machine, [](const auto& fact) { return fact.second.empty(); });
  return machine;
}

}  // namespace whyslow
