#include "profilers/jvm/jvm.h"

#include <fmt/core.h>

#include "profilers/jvm/recorder.h"
#include "profilers/recording/combine.h"
#include "profilers/recording/servers.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace whyslow::jvm {

JavaRecording record(const profilers::Request& request, double expected_ns) {
  const FlightRecorder recorder(request, expected_ns);
  JavaRecording recording{
      {profilers::run_beside_servers(request, with_jvm_options(request.command, recorder.jvm_options()))}};
  const DeferredInterrupt deferred;  // It may be what ended the command, whose samples are kept.
  std::vector<Accounts> jvms = recorder.collect();
  recording.found_jvm = !jvms.empty();
  if (jvms.empty()) {
    recording.captures =
        unavailable(request.kinds, "no JVM left a recording; that needs OpenJDK 11 or later with jdk.jfr");
    return recording;
  }
  const bool has_forks = std::ranges::any_of(jvms, &Accounts::is_jmh_fork);
  if (has_forks) std::erase_if(jvms, [](const Accounts& one) { return !one.is_jmh_fork; });
  recording.captures = std::move(jvms.front().captures);
  recording.decisions = std::move(jvms.front().decisions);
  for (auto& [kind, capture] : recording.captures) {
    for (const Accounts& further : std::span(jvms).subspan(1))
      profilers::add_capture(capture, further.captures.at(kind));
    if (jvms.size() > 1)
      capture.quality.notes.push_back(fmt::format("The profile is the sum of {} JVMs.", jvms.size()));
    if (has_forks) capture.quality.notes.emplace_back("The profile covers JMH's measurement iterations only.");
  }
  for (const Accounts& one : jvms) recording.timed_ns += one.elapsed_ns;
  profilers::add_servers(request, recording.captures);
  return recording;
}

launch::Outcome run_jmh_beside_servers(const profilers::Request& request, const launch::Command& command) {
  constexpr std::uint64_t kLookIntervalNs = 2'000'000;
  std::uint64_t measuring_since = UINT64_MAX, next_look = 0;
  profilers::Request watched = request;
  watched.phase_at = [&](std::uint64_t time) {
    if (measuring_since == UINT64_MAX && time >= next_look) {
      next_look = time + kLookIntervalNs;
      if (contains(try_read_file(command.output).value_or(""), "\nIteration ")) measuring_since = time;
    }
    return time >= measuring_since ? profilers::kTimedPhase : std::string_view();
  };
  std::error_code absent;
  fs::resize_file(command.output, 0, absent);  // The last run's is still there.
  return profilers::run_beside_servers(watched, command);
}

}  // namespace whyslow::jvm
