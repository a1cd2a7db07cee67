#include "profilers/jvm/gc_log.h"

#include <fmt/core.h>

#include <set>

#include "support/text.h"

namespace whyslow::jvm {
namespace {

// "24M", "1536K," or "3M(256M)".
std::optional<double> logged_size(std::string_view word) {
  const std::size_t unit = word.find_first_of("KM");
  const auto number = parse_number<double>(word.substr(0, unit));
  if (!number || unit == std::string_view::npos) return std::nullopt;
  return *number * (word[unit] == 'K' ? 1 << 10 : 1 << 20);
}

}  // namespace

std::string gc_log_option(const fs::path& folder) {
  return fmt::format(R"(-Xlog:gc,gc+init,gc+phases,gc+exit*:file="{}/%p.log":none:filecount=0)", folder.string());
}

// GC(3) Pause Young (Normal) (G1 Evacuation Pause) 24M->1M(256M) 1.234ms
//  garbage-first heap   total 262144K, used 12345K [0x...
GcTotals parse_gc_log(std::string_view text) {
  GcTotals totals;
  std::set<std::string_view> collections;
  double freed = 0;
  std::optional<double> used_at_exit;
  bool is_concurrent = false;
  for (const std::string_view line : split(text, "\n")) {
    const std::vector<std::string_view> words = split(line);
    is_concurrent |= line.starts_with("Using The Z") || line.starts_with("Using Shenandoah");
    if (line.starts_with("Version: ") && words.size() > 1) totals.jvm_version = words[1];
    if (line.starts_with("GC(") && contains(line, " Pause ") && line.ends_with("ms")) {
      collections.insert(words.front());
      const std::string milliseconds = replace_all(std::string(trim(words.back(), "ms")), ",", ".");
      totals.pause_ns += parse_number<double>(milliseconds).value_or(0) * 1e6;
      const std::string_view heap = words[words.size() - 2];
      if (const std::size_t arrow = heap.find("->"); arrow != std::string_view::npos) {
        freed += logged_size(heap).value_or(0) - logged_size(heap.substr(arrow + 2)).value_or(0);
      }
    } else if (const std::size_t used = line.find(" used ");
               used != std::string_view::npos && contains(line, " total ")) {
      used_at_exit = used_at_exit.value_or(0) + logged_size(line.substr(used + 6)).value_or(0);
    }
  }
  totals.collections = static_cast<double>(collections.size());
  if (used_at_exit && !is_concurrent) totals.allocated_bytes = freed + *used_at_exit;
  return totals;
}

}  // namespace whyslow::jvm
