#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "profilers/select/profilers.h"
#include "support/failure.h"
#include "support/install_paths.h"
#include "support/progress.h"
#include "workflows/commands/doctor/doctor.h"
#include "workflows/commands/doctor/machine_advice.h"

namespace whyslow::doctor {
namespace {

using profilers::Backend;
using State = Check::State;

struct Trial {
  ProfileKind kind = ProfileKind::cpu;
  std::string activity = "compute";
  Backend backend = Backend::automatic;
  std::string event;
  std::string linking = "dynamic";
};

struct TrialResult {
  Capture capture;
  std::string problem;  // Empty when the profile shows what the subject did.
};

// The part of the profile whose stacks have such a frame.
double share_with(const Profile& profile, const std::function<bool(const Frame&)>& wanted) {
  double sum = 0;
  for (std::size_t at = 0; at < profile.samples().size(); ++at) {
    const auto frames = profile.frames_of(profile.samples()[at].stack);
    if (std::ranges::any_of(frames, [&](FrameId id) { return wanted(profile.frame(id)); })) {
      sum += profile.value(at, profile.default_type());
    }
  }
  return sum > 0 ? sum / profile.total() : 0;
}

TrialResult try_profiler(const Trial& trial) {
  // Low, because on a busy machine the subject's start-up can take as long as its work.
  constexpr double kLeastShare = 0.2;
  progress::update(fmt::format("{} profile of a test program", name_of(trial.kind)));
  TrialResult result;
  try {
    const profilers::Request request{.command = {.words = {private_file("subject-" + trial.linking), trial.activity},
                                                 .timeout = std::chrono::seconds(20),
                                                 .output = "/dev/null",
                                                 .errors = "/dev/null"},
                                     .kinds = {trial.kind},
                                     .backend = trial.backend,
                                     .event = trial.event};
    auto recording = profilers::record(request);
    result.capture = std::move(recording.captures.at(trial.kind));
    const Profile& profile = result.capture.profile;
    const auto is_activity = [&](const Frame& frame) {
      const std::string_view name = profile.text(frame.function);
      // A static program that was stripped when it was installed has no names.
      return name == "subject_" + trial.activity || name == "[subject-static]";
    };
    if (!recording.outcome.ok()) {
      result.problem = "the test program " + recording.outcome.describe();
    } else if (!result.capture.quality.unavailable.empty()) {
      result.problem = result.capture.quality.unavailable;
    } else if (share_with(profile, is_activity) < kLeastShare) {
      result.problem = "the profile does not show what the test program did";
    }
  } catch (const Failure& failure) {
    const std::string_view message = failure.what();
    result.problem = message.substr(0, message.find(". "));
  }
  return result;
}

Check judged(std::string name, const TrialResult& result, std::string detail, State otherwise, std::string remedy) {
  if (result.problem.empty()) return {std::move(name), State::works, std::move(detail)};
  return {std::move(name), otherwise, result.problem, std::move(remedy)};
}

std::string sampling_method(const TrialResult& result) {
  const CaptureQuality& quality = result.capture.quality;
  const double seconds = result.capture.profile.total() / 1e9;
  return fmt::format("through {}, {:.0f} samples a second", quality.backend == "perf" ? "perf_event" : "a timer",
                     seconds > 0 ? quality.samples / seconds : 0);
}

Check check_hardware_counters(bool has_perf_event, const std::string& perf_advice) {
  TrialResult result = try_profiler({.event = "PERF_COUNT_HW_INSTRUCTIONS"});
  if (has_perf_event && !result.problem.empty()) result.problem = "this machine offers none";
  return judged("hardware counters", result, "can be sampled with --event", State::limited,
                has_perf_event
                    ? "most virtual machines have none; use a machine of your own, or turn on its virtual PMU"
                    : perf_advice);
}

Check check_kernel_functions(const std::string& perf_advice) {
  TrialResult result = try_profiler({.activity = "read"});
  const Profile& profile = result.capture.profile;
  const auto is_kernel_function = [&](const Frame& frame) {
    return profile.text(frame.module) == kKernelFrame && !profile.text(frame.function).starts_with('[');
  };
  if (result.problem.empty() && share_with(profile, is_kernel_function) == 0) {
    result.problem = "system time is counted and has its stack, but no names inside the kernel";
  }
  const bool has_samples = result.capture.quality.backend == "perf";
  return judged("kernel functions", result, "named", State::limited,
                has_samples ? "sudo sysctl kernel.kptr_restrict=0" : perf_advice);
}

Check check_system_libraries(const TrialResult& slept) {
  const Profile& profile = slept.capture.profile;
  const bool has_lines = share_with(profile, [&](const Frame& frame) {
                           return frame.line != 0 && profile.text(frame.module).find("/libc.so") != std::string::npos;
                         }) > 0;
  if (has_lines) return {"C library symbols", State::works, "with inner functions and lines"};
  return {"C library symbols", State::limited, "only exported functions are named",
          "install its debug package (on Debian and Ubuntu: libc6-dbg)"};
}

}  // namespace

std::vector<Check> check_profilers() {
  const std::string perf_advice = perf_event_advice("/");
  const TrialResult cpu = try_profiler({});
  const TrialResult perf = try_profiler({.backend = Backend::perf});
  const TrialResult timer = try_profiler({.backend = Backend::timer});
  const TrialResult wall = try_profiler({ProfileKind::wall, "sleep"});
  const TrialResult linked_statically = try_profiler({.linking = "static"});
  TrialResult gperftools = try_profiler({.backend = Backend::gperftools});
  if (gperftools.problem.empty()) gperftools = try_profiler({ProfileKind::alloc, "allocate", Backend::gperftools});
  const std::string no_preloading = "whyslow's folder must be on a file system that allows execution";
  return {
      judged("cpu profile", cpu, sampling_method(cpu), State::broken, perf_advice),
      judged("wall profile", wall, "with the stacks of blocked threads", State::broken, ptrace_advice("/")),
      judged("lock profile", try_profiler({ProfileKind::lock, "lock"}), "saw a contended mutex", State::broken,
             no_preloading),
      judged("alloc profile", try_profiler({ProfileKind::alloc, "allocate"}), "saw the allocations", State::broken,
             no_preloading),
      judged("static programs", linked_statically, "cpu and wall only, " + sampling_method(linked_statically),
             State::limited, perf_advice),
      judged("--backend perf", perf, sampling_method(perf), State::limited, perf_advice),
      judged("--backend timer", timer, sampling_method(timer), State::limited, no_preloading),
      judged("--backend gperftools", gperftools, "cpu and alloc", State::limited,
             "install gperftools (on Debian and Ubuntu: libgoogle-perftools4)"),
      check_hardware_counters(perf.problem.empty(), perf_advice),
      check_kernel_functions(perf_advice),
      check_system_libraries(wall),
  };
}

}  // namespace whyslow::doctor
