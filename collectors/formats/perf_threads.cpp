#include "collectors/formats/perf_threads.h"

#include "collectors/profile/capture.h"
#include "support/words.h"

namespace whyslow::formats {

std::string event_on_any_core(std::string_view event, std::string_view asked) {
  const std::size_t start = event.find('/') + 1;
  const std::size_t end = event.rfind('/');
  const bool names_core =
      starts_with_any(event, {"cpu_core/", "cpu_atom/", "cpu_lowpower/", "armv7_", "armv8_", "armv9_", "apple_"});
  if (!names_core || start == 0 || end < start || (!asked.empty() && names_type(asked, event)))
    return std::string(event);
  std::string plain(event.substr(start, end - start));
  if (end + 1 < event.size()) plain.append(":").append(event.substr(end + 1));
  return plain;
}

SampleType perf_sample_type(std::string_view event, bool has_periods) {
  const bool is_clock = event.starts_with("cpu-clock") || event.starts_with("task-clock");
  return {std::string(event), has_periods && is_clock ? "nanoseconds" : "count"};
}

Sample ThreadRoots::root_of(std::string_view name, std::string_view thread_id) {
  if (reading_.options.thread.empty()) thread_id = {};
  key_.assign(name).append("\n").append(thread_id);
  const auto [entry, is_new] = roots_.try_emplace(key_);
  if (!is_new) return entry->second;
  Profile& profile = reading_.profile;
  Sample& root = entry->second;
  root.labels = profile.with_label(profile.with_label(LabelsId::none, label::thread, name), kThreadIdLabel, thread_id);
  if (!name.empty()) {
    const Frame frame{.function = profile.intern(name), .module = profile.intern(kThreadModule)};
    root.stack = profile.push(StackId::root, profile.intern(frame));
  }
  return root;
}

}  // namespace whyslow::formats
