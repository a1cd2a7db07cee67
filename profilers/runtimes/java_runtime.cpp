// A JVM is profiled by its Flight Recorder, which profilers/jvm drives and reads.

#include <fmt/core.h>

#include "profilers/jvm/java_command.h"
#include "profilers/jvm/live_recording.h"
#include "profilers/recording/combine.h"
#include "profilers/recording/servers.h"
#include "profilers/runtimes/runtimes.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace whyslow::runtimes {
namespace {

// The profiles of several JVMs are added up. If some are forks of JMH, the others only started them.
void add_jvms(std::vector<jvm::JvmProfiles> jvms, profilers::Recording& recording) {
  const bool has_forks = std::ranges::any_of(jvms, &jvm::JvmProfiles::is_jmh_fork);
  if (has_forks) std::erase_if(jvms, [](const jvm::JvmProfiles& one) { return !one.is_jmh_fork; });
  recording.captures = std::move(jvms.front().captures);
  recording.decisions = std::move(jvms.front().decisions);
  for (auto& [kind, capture] : recording.captures) {
    for (const jvm::JvmProfiles& further : std::span(jvms).subspan(1))
      profilers::add_capture(capture, further.captures.at(kind));
    if (jvms.size() > 1)
      capture.quality.notes.push_back(fmt::format("The profile is the sum of {} JVMs.", jvms.size()));
    if (has_forks) capture.quality.notes.emplace_back("The profile covers JMH's measurement iterations only.");
  }
  for (const jvm::JvmProfiles& one : jvms) recording.timed_ns += one.elapsed_ns;
}

class AttachedJvm : public AttachedProfiler {
 public:
  AttachedJvm(pid_t pid, const profilers::Request& request) : recording_(pid, request) {}

  Captures collect(const profilers::Excerpt& excerpt) override { return recording_.collect(excerpt).captures; }
  std::set<fs::path> leftover_files() const override { return recording_.files_of_jvm(); }

 private:
  jvm::LiveRecording recording_;
};

class JavaProfiler : public OwnProfiler {
 public:
  bool is_started_by(const launch::Command& command) const override { return jvm::runs_java(command); }

  profilers::Recording record(const profilers::Request& request) const override {
    const jvm::FlightRecorder recorder(request);
    launch::Command command = jvm::with_jvm_options(request.command, recorder.jvm_options());
    command.follow_activity = true;
    profilers::Recording recording{profilers::run_beside_servers(request, command)};
    const DeferredInterrupt deferred;  // It may be what ended the command, whose samples are kept.
    std::vector<jvm::JvmProfiles> jvms = recorder.collect(recording.outcome.activity);
    if (jvms.empty()) {
      recording.captures = jvm::unavailable(request.kinds,
                                            "no JVM left a recording; that needs OpenJDK 11 or later with jdk.jfr. If "
                                            "the command runs no Java, add --backend timer");
      return recording;
    }
    add_jvms(std::move(jvms), recording);
    if (!jvm::parse_java_command(request.command)) {
      for (auto& [kind, capture] : recording.captures)
        capture.quality.notes.emplace_back("Of the processes that the command starts, only JVMs are profiled.");
    }
    profilers::add_servers(request, recording.captures);
    return recording;
  }

  bool runs_in(pid_t pid) const override {
    return contains(try_read_file(fmt::format("/proc/{}/maps", pid)).value_or(""), "/libjvm.so");
  }

  void prepare_for_attaching(launch::Command& command) const override {
    command = jvm::with_jvm_options(std::move(command), jvm::options_for_sampling());
  }

  std::unique_ptr<AttachedProfiler> attach(pid_t pid, const profilers::Request& request) const override {
    return std::make_unique<AttachedJvm>(pid, request);
  }

  bool ask_for_perf_map(launch::Command& command, const fs::path& program) const override {
    if (program.filename() != "java") return false;
    command.words.insert(command.words.begin() + 1,
                         {"-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit", "-XX:+PreserveFramePointer"});
    return true;
  }
};

}  // namespace

const OwnProfiler& java_profiler() {
  static const JavaProfiler profiler;
  return profiler;
}

}  // namespace whyslow::runtimes
