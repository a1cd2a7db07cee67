#include "profilers/launch/process_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "support/text.h"

namespace whyslow::launch {
namespace {

// With the children that it has waited for.
void add_usage_of(pid_t pid, Usage& sum) {
  // Their places after the name in /proc/PID/stat.
  enum Field {
    kMinorFaults = 7,
    kChildMinorFaults,
    kMajorFaults,
    kChildMajorFaults,
    kUser,
    kSystem,
    kChildUser,
    kChildSystem
  };
  static const double tick_ns = 1e9 / static_cast<double>(sysconf(_SC_CLK_TCK));
  const std::string line = try_read_file(fmt::format("/proc/{}/stat", pid)).value_or("");
  const auto fields = split(std::string_view(line).substr(line.rfind(')') + 1));
  clockid_t clock{};
  timespec exact{};
  if (fields.size() <= kChildSystem || clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &exact) != 0)
    return;
  const auto number = [&](Field field) { return parse_number<double>(fields[field]).value_or(0); };

  // Ticks are too coarse for a short run, so they only divide the exact time.
  const double own_ns = exact.tv_sec * 1e9 + exact.tv_nsec;
  const double system_ns = std::min(own_ns, number(kSystem) * tick_ns);
  sum.user_ns += own_ns - system_ns + number(kChildUser) * tick_ns;
  sum.system_ns += system_ns + number(kChildSystem) * tick_ns;
  sum.page_faults +=
      number(kMinorFaults) + number(kChildMinorFaults) + number(kMajorFaults) + number(kChildMajorFaults);
  if (const auto peak = status_of(pid, "VmHWM"); !peak.empty())
    sum.peak_memory_bytes = std::max(sum.peak_memory_bytes, 1024 * parse_number<double>(peak[0]).value_or(0));
}

Usage usage_of_tree(pid_t root) {
  Usage sum;
  add_usage_of(root, sum);
  for (const pid_t pid : descendants_of(root)) add_usage_of(pid, sum);
  return sum;
}

}  // namespace

std::vector<pid_t> threads_of(pid_t pid) {
  std::vector<pid_t> threads;
  std::error_code gone;
  for (fs::directory_iterator entry(fmt::format("/proc/{}/task", pid), gone), end; entry != end; entry.increment(gone))
    threads.push_back(parse_number<pid_t>(entry->path().filename().string()).value_or(0));
  return threads;
}

std::vector<pid_t> children_of(pid_t pid, pid_t thread) {
  const std::string listed = try_read_file(fmt::format("/proc/{}/task/{}/children", pid, thread)).value_or("");
  std::vector<pid_t> children;
  for (const std::string_view word : split(listed)) children.push_back(parse_number<pid_t>(word).value_or(0));
  return children;
}

std::vector<pid_t> descendants_of(pid_t pid) {
  std::vector<pid_t> found{pid};
  for (std::size_t at = 0; at < found.size(); ++at) {
    for (const pid_t thread : threads_of(found[at])) {
      for (const pid_t child : children_of(found[at], thread)) {
        if (child != getpid()) found.push_back(child);
      }
    }
  }
  return {found.begin() + 1, found.end()};
}

std::vector<std::string> status_of(pid_t pid, std::string_view name) {
  const std::string status = try_read_file(fmt::format("/proc/{}/status", pid)).value_or("");
  for (const std::string_view line : split(status, "\n")) {
    if (line.substr(0, line.find(':')) != name) continue;
    const auto words = split(line.substr(name.size() + 1));
    return {words.begin(), words.end()};
  }
  return {};
}

std::vector<double> numbers_in(const fs::path& file) {
  const std::string text = try_read_file(file).value_or("");
  std::vector<double> numbers;
  for (const std::string_view word : split(text)) {
    const auto number = parse_number<std::int64_t>(word);
    if (!number) break;
    numbers.push_back(static_cast<double>(*number));
  }
  return numbers;
}

double resident_bytes_below(pid_t pid) {
  double pages = 0;
  for (const pid_t process : descendants_of(pid)) {
    if (const auto sizes = numbers_in(fmt::format("/proc/{}/statm", process)); sizes.size() > 1) pages += sizes[1];
  }
  return pages * static_cast<double>(getpagesize());
}

TreeMeter::TreeMeter(pid_t root) : root_(root), at_start_(usage_of_tree(root)) {
  used_.peak_memory_bytes = at_start_.peak_memory_bytes;
}

const Usage& TreeMeter::read() {
  const Usage now = usage_of_tree(root_);
  const double cpu_ns = now.user_ns + now.system_ns - at_start_.user_ns - at_start_.system_ns;
  if (cpu_ns < used_.user_ns + used_.system_ns) return used_;
  used_.system_ns = std::clamp(now.system_ns - at_start_.system_ns, 0.0, cpu_ns);
  used_.user_ns = cpu_ns - used_.system_ns;
  used_.page_faults = std::max(0.0, now.page_faults - at_start_.page_faults);
  used_.peak_memory_bytes = std::max(used_.peak_memory_bytes, now.peak_memory_bytes);
  return used_;
}

}  // namespace whyslow::launch
