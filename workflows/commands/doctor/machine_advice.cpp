#include "workflows/commands/doctor/machine_advice.h"

#include <fmt/core.h>

#include "support/text.h"

namespace whyslow::doctor {
namespace {

std::string setting(const fs::path& file) { return std::string(trim(try_read_file(file).value_or(""))); }

bool has_system_call_filter(const fs::path& root) {
  return contains(setting(root / "proc/self/status"), "Seccomp:\t2");
}

}  // namespace

std::string perf_event_advice(const fs::path& root) {
  const auto paranoia = parse_number<int>(setting(root / "proc/sys/kernel/perf_event_paranoid"));
  if (!paranoia) return "this kernel was built without perf_event";
  // The levels that Debian and Ubuntu add ask for CAP_SYS_ADMIN, whatever CAP_PERFMON allows.
  if (has_system_call_filter(root) && *paranoia > 2) {
    return fmt::format(
        "a seccomp filter is active, as in a container: start it with --cap-add SYS_ADMIN, or with --cap-add PERFMON "
        "after sudo sysctl kernel.perf_event_paranoid=2 on the host (it is {})",
        *paranoia);
  }
  if (has_system_call_filter(root)) {
    return "a seccomp filter is active, as in a container: start it with --cap-add PERFMON";
  }
  if (*paranoia > 1) return fmt::format("sudo sysctl kernel.perf_event_paranoid=1 (it is {})", *paranoia);
  return "a security module such as SELinux may be refusing perf_event_open; see the system's audit log";
}

std::string ptrace_advice(const fs::path& root) {
  const int scope = parse_number<int>(setting(root / "proc/sys/kernel/yama/ptrace_scope")).value_or(0);
  if (scope > 1) return fmt::format("sudo sysctl kernel.yama.ptrace_scope=1 (it is {}; 3 lasts until a reboot)", scope);
  return has_system_call_filter(root) ? "start the container with --cap-add SYS_PTRACE" : "";
}

std::vector<std::string> noise_advice(const fs::path& root, unsigned cpus) {
  std::vector<std::string> advice;
  const std::string loads = setting(root / "proc/loadavg");
  const double load = parse_number<double>(std::string_view(loads).substr(0, loads.find(' '))).value_or(0);
  if (load > cpus / 2.0) advice.push_back(fmt::format("stop other work: the load is {:.1f} on {} CPUs", load, cpus));
  const std::string quota = setting(root / "sys/fs/cgroup/cpu.max");
  if (!quota.empty() && !quota.starts_with("max")) {
    advice.emplace_back("lift the container's CPU quota, which pauses programs; give it whole CPUs with --cpuset-cpus");
  }
  const fs::path processors = root / "sys/devices/system/cpu";
  const std::string governor = setting(processors / "cpu0/cpufreq/scaling_governor");
  if (!governor.empty() && governor != "performance") {
    advice.push_back(fmt::format("sudo cpupower frequency-set -g performance (the governor is {})", governor));
  }
  if (setting(processors / "intel_pstate/no_turbo") == "0") {
    advice.emplace_back("echo 1 | sudo tee /sys/devices/system/cpu/intel_pstate/no_turbo");
  } else if (setting(processors / "cpufreq/boost") == "1") {
    advice.emplace_back("echo 0 | sudo tee /sys/devices/system/cpu/cpufreq/boost");
  }
  if (contains(setting(root / "proc/cpuinfo"), " hypervisor")) {
    advice.emplace_back("this is a virtual machine, which may share its CPUs: allow more runs with --budget");
  }
  return advice;
}

}  // namespace whyslow::doctor
