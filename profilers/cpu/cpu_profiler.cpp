#include "profilers/cpu/cpu_profiler.h"

#include <algorithm>

namespace whyslow::profilers {

CpuProfiler::CpuProfiler(Target& target, SamplingMethod method, const std::string& event)
    : builder_(target, {event.empty() ? sample_type::cpu : SampleType{event, "count"}}), method_(std::move(method)) {
  builder_.quality.backend = method_.backend;
  if (method_.backend == "perf") missed_time_.most_samples_when_brief = 0;
}

void CpuProfiler::add(const RunningSample& sample) {
  constexpr double kLongGapPeriods = 10;
  const RunningPlace place = place_running(builder_, sample);
  place.add(builder_.profile, 0, sample.weight);
  missed_time_.note(sample.seen.tid, place, sample.weight);
  if (const double user_ns = sample.weight * (1 - sample.kernel_share); user_ns > kLongGapPeriods * method_.period_ns)
    after_long_gaps_ns_ += user_ns;
}

void CpuProfiler::end_thread(pid_t tid, double cpu_ns, double since_timer_ns) {
  const double missed = missed_time_.missed_if_brief(tid, cpu_ns);
  missed_in_brief_threads_ += missed;
  // On a busy machine a thread can run between the ticks for a long while, so its last stretch may be many periods.
  const RunningPlace* last = missed_time_.last_of(tid);
  if (method_.backend == "timer" && missed == 0 && last != nullptr) last->add(builder_.profile, 0, since_timer_ns);
}

Capture CpuProfiler::finish_time(const launch::Usage& usage) {
  Profile& profile = builder_.profile;
  if (after_long_gaps_ns_ > profile.total() / 3) {
    builder_.quality.notes.emplace_back(
        "the timer's samples were far apart, as on a busy machine, so shares are rough");
  }
  double missing = usage.user_ns + usage.system_ns - profile.total();
  if (!method_.sees_kernel && missing > 0 && usage.system_ns > 0) {
    profile.add(builder_.below({}, kKernelFrame), 0, std::min(missing, usage.system_ns));
    missing -= usage.system_ns;
  }
  const double in_brief_threads = std::max(0.0, std::min(missed_in_brief_threads_, missing));
  missing += missed_time_.add_brief_threads(profile, 0, in_brief_threads) - in_brief_threads;
  missing = missed_time_.add_endings(profile, 0, missing, method_.period_ns / 2);
  return finish(missing, "system time has no stacks");
}

Capture CpuProfiler::finish_events(double counted) {
  constexpr double kLargestFit = 1.1;  // More than the threads' last periods explain means that samples were lost.
  const double sampled = builder_.profile.total();
  if (sampled > 0) {
    Profile fitted(builder_.profile.types());
    fitted.merge(builder_.profile, {.scale = std::min(counted / sampled, kLargestFit)});
    builder_.profile = std::move(fitted);
  }
  return finish(counted - builder_.profile.total(), "events there are left out");
}

Capture CpuProfiler::finish(double unsampled, std::string_view without_kernel) {
  if (unsampled >= 0.5) builder_.profile.add(builder_.below({}, kUnsampledFrame), 0, unsampled);
  if (!method_.sees_kernel) {
    builder_.quality.notes.push_back("perf_event may not sample the kernel here, so " + std::string(without_kernel));
  }
  return {builder_.name(builder_.profile).profile, builder_.quality};
}

}  // namespace whyslow::profilers
