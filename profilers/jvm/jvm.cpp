#include "profilers/jvm/jvm.h"

#include <fmt/core.h>

#include "profilers/jvm/recorder.h"
#include "profilers/recording/combine.h"
#include "profilers/recording/servers.h"

namespace whyslow::jvm {

JavaRecording record(const profilers::Request& request, double expected_ns) {
  const FlightRecorder recorder(request, expected_ns);
  JavaRecording recording{
      {profilers::run_beside_servers(request, with_jvm_options(request.command, recorder.jvm_options()))}};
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

}  // namespace whyslow::jvm
