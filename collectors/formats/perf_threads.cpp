#include "collectors/formats/perf_threads.h"

#include "collectors/profile/capture.h"

namespace whyslow::formats {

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
