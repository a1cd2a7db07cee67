#include "profilers/jvm/jvm.h"

#include <fmt/core.h>

#include "collectors/profile/pool.h"
#include "profilers/jvm/recorder.h"

namespace whyslow::jvm {
namespace {

void add_capture(Capture& sum, const Capture& capture) {
  const auto merged = sum.profile.merge(capture.profile, {});
  for (ThreadTimeline& thread : moved_timeline(capture, merged)) sum.timeline.push_back(std::move(thread));
  for (const LockSummary& lock : capture.locks) add_lock(sum.locks, lock);
  sum.quality.samples += capture.quality.samples;
  sum.quality.lost_samples += capture.quality.lost_samples;
  sum.quality.cut_stacks += capture.quality.cut_stacks;
}

}  // namespace

JavaRecording record(const profilers::Request& request, double expected_ns) {
  const FlightRecorder recorder(request, expected_ns);
  JavaRecording recording{{launch::run(with_jvm_options(request.command, recorder.jvm_options()))}};
  std::vector<Accounts> jvms = recorder.collect();
  recording.found_jvm = !jvms.empty();
  if (jvms.empty()) {
    recording.captures =
        unavailable(request.kinds, "no JVM left a recording; that needs OpenJDK 17 or later with jdk.jfr");
    return recording;
  }
  const bool has_forks = std::ranges::any_of(jvms, &Accounts::is_jmh_fork);
  if (has_forks) std::erase_if(jvms, [](const Accounts& one) { return !one.is_jmh_fork; });
  recording.captures = std::move(jvms.front().captures);
  recording.decisions = std::move(jvms.front().decisions);
  for (auto& [kind, capture] : recording.captures) {
    for (const Accounts& further : std::span(jvms).subspan(1)) add_capture(capture, further.captures.at(kind));
    if (jvms.size() > 1)
      capture.quality.notes.push_back(fmt::format("The profile is the sum of {} JVMs.", jvms.size()));
    if (has_forks) capture.quality.notes.emplace_back("The profile covers JMH's measurement iterations only.");
  }
  for (const Accounts& one : jvms) recording.timed_ns += one.elapsed_ns;
  return recording;
}

}  // namespace whyslow::jvm
