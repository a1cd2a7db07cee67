#include "profilers/wall/wall_profiler.h"

#include <fmt/core.h>

#include <cerrno>

#include "profilers/recording/clock.h"

namespace whyslow::profilers {

WallProfiler::WallProfiler(Target& target, const agent::Ring& ring, const std::string& backend, pid_t main_thread,
                           std::uint64_t start)
    : builder_(target, {sample_type::wall, sample_type::elapsed}),
      ring_(ring),
      main_thread_(main_thread),
      start_(start),
      charged_until_(start) {
  builder_.quality.backend = backend;
  if (backend == "perf") ledger_.most_samples_when_brief = 0;
  now_.push_back({.pid = main_thread, .tid = main_thread});
}

// False when the thread is gone.
bool WallProfiler::look_at(Task& task, Thread& thread, const std::map<pid_t, Task>& tasks) {
  Target& target = builder_.target;
  const Scheduling scheduling = task.scheduling().value_or(Scheduling{});
  // Two waits can share their program counter and stack pointer, but not the count of times that the thread ran.
  if (thread.wait.state != State::running && scheduling.times_run != 0 && scheduling == thread.when_read) return true;

  const auto line = task.system_call();
  was_refused_ |= !line && (errno == EPERM || errno == EACCES);
  const auto call = line ? parse_blocked_call(*line) : std::nullopt;
  thread.wait = {};
  if (!line || (call && call->registers.sp() == 0)) return false;
  if (!call) return true;

  const Observation& seen = target.observe_live(task.pid, task.tid, call->registers);
  if (!seen.stack.complete() && task.scheduling().value_or(Scheduling{}) != scheduling)
    return true;  // It woke meanwhile.
  target.name_thread(task.tid, task.name());
  thread.wait = classify(*call, task, tasks, ring_);
  thread.when_read = scheduling;
  thread.phase = target.phases.at(seen.time);
  const std::string_view state = name_of(thread.wait.state);
  thread.blocked_at =
      builder_.labelled(builder_.below(builder_.place(seen), fmt::format("[{}]", state)), label::state, state);
  return true;
}

void WallProfiler::poll(std::map<pid_t, Task>& tasks) {
  std::vector<ThreadNow> seen;
  for (auto& [tid, task] : tasks) {
    Thread& thread = threads_[tid];
    if (!look_at(task, thread, tasks)) continue;
    seen.push_back({task.pid, tid, task.parent_pid, thread.wait});
  }
  if (seen.empty()) return;
  saw_a_thread_ = true;
  for (ThreadNow& thread : seen) thread.waker = expected_waker(thread.wait, thread.tid, ring_);
  now_ = std::move(seen);
  charge_until(now_ns());
  for (auto entry = threads_.begin(); entry != threads_.end();) {
    if (!tasks.contains(entry->first)) place_running_time(entry->first, entry->second);
    entry = tasks.contains(entry->first) ? std::next(entry) : threads_.erase(entry);
  }
}

void WallProfiler::charge_until(std::uint64_t time) {
  if (time <= charged_until_) return;
  const auto length = static_cast<double>(time - charged_until_), from = static_cast<double>(charged_until_ - start_);
  charged_until_ = time;
  const std::string_view phase = builder_.target.phases.at(time);
  const std::vector<double> shares = share_instant(now_, main_thread_);
  for (size_t at = 0; at < now_.size(); ++at) {
    const pid_t tid = now_[at].tid;
    Thread& thread = threads_[tid];
    const Times times{length, length * shares[at]};
    const bool running = now_[at].wait.state == State::running;
    if (running) {
      for (size_t type = 0; type < times.size(); ++type) thread.unplaced[type] += times[type];
    } else {
      if (thread.phase != phase)
        thread.blocked_at = builder_.labelled(thread.blocked_at, label::phase, thread.phase = phase);
      builder_.profile.add(thread.blocked_at, times);
    }
    timeline_.add(tid, builder_.target.name_of(tid),
                  {from, from + length, running ? running_sample_of(tid) : thread.blocked_at});
  }
}

// For the timeline, whose spans must name samples of the profile.
Sample WallProfiler::running_sample_of(pid_t tid) {
  const RunningPlace* last = ledger_.last_of(tid);
  const Sample sample =
      last != nullptr ? last->main() : builder_.labelled(builder_.below({}, kUnsampledFrame), label::state, "running");
  builder_.profile.add(sample, 0, 0);
  return sample;
}

void WallProfiler::add(const RunningSample& sample) {
  RunningPlace place = place_running(builder_, sample);
  place.user.labels = place.kernel.labels = builder_.labelled(place.user, label::state, "running").labels;
  ledger_.note(sample.seen.tid, place, sample.weight);
  if (const auto thread = threads_.find(sample.seen.tid); thread != threads_.end())
    place_running_time(thread->first, thread->second);
}

void WallProfiler::place_running_time(pid_t tid, Thread& thread) {
  const RunningPlace* place = ledger_.last_of(tid);
  for (size_t type = 0; type < thread.unplaced.size(); ++type) {
    const double time = std::exchange(thread.unplaced[type], 0);
    place != nullptr ? place->add(builder_.profile, type, time) : void(never_sampled_[type] += time);
  }
}

Capture WallProfiler::finish(std::uint64_t end) {
  if (was_refused_ && !saw_a_thread_) {
    builder_.quality.unavailable =
        "this system does not let whyslow read the program's threads under /proc; see 'whyslow doctor'";
    return {Profile(builder_.profile.types()), builder_.quality};
  }
  charge_until(end);
  for (auto& [tid, thread] : threads_) place_running_time(tid, thread);
  for (size_t type = 0; type < never_sampled_.size(); ++type) {
    const double rest = ledger_.add_brief_threads(builder_.profile, type, never_sampled_[type]);
    if (rest > 0) builder_.profile.add(running_sample_of(0), type, rest);
  }
  auto named = builder_.name(builder_.profile);
  std::vector<ThreadTimeline> timeline = timeline_.take();
  for (ThreadTimeline& thread : timeline) {
    for (auto& span : thread.spans) span.sample = named(span.sample);
  }
  return {std::move(named.profile), builder_.quality, {}, std::move(timeline)};
}

}  // namespace whyslow::profilers
