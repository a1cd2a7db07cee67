#include "profilers/wall/wall_profiler.h"

#include <fmt/core.h>

#include <cerrno>
#include <numeric>

#include "collectors/profile/wait_marks.h"
#include "profilers/recording/clock.h"
#include "profilers/recording/combine.h"

namespace whyslow::profilers {

WallProfiler::WallProfiler(Target& target, const agent::Ring& ring, const std::string& backend, pid_t main_thread,
                           std::uint64_t start)
    : builder_(target, {sample_type::wall, sample_type::elapsed}),
      ring_(ring),
      main_thread_(main_thread),
      start_(start),
      charged_until_(start) {
  builder_.quality.backend = backend;
  if (backend == "perf") missed_time_.most_samples_when_brief = 0;
  if (main_thread == kServers) return;
  now_.push_back({.pid = main_thread, .tid = main_thread});
  shares_.push_back(1);
  guessed_.push_back(0);
}

// False when the thread is gone.
bool WallProfiler::look_at(Task& task, Thread& thread, const std::map<pid_t, Task>& tasks, const Partners& partners) {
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
  if (thread.wait.state == State::socket || thread.wait.state == State::poll)
    thread.wait.peer = peers_.of(*call, task, tasks, partners.processes);
  if (thread.wait.state == State::pipe) thread.awaited_end = Pipes::awaited_end(*call, task);
  thread.when_read = scheduling;
  thread.phase = target.phases.at(seen.time);
  const std::string_view state = name_of(thread.wait.state);
  thread.blocked_at =
      builder_.labelled(builder_.below(builder_.place(seen), fmt::format("[{}]", state)), label::state, state);
  if (thread.wait.peer == Peer::unseen) thread.blocked_at = builder_.below(thread.blocked_at, kUnseenProcessFrame);
  return true;
}

double WallProfiler::poll(std::map<pid_t, Task>& tasks, const Partners& partners) {
  std::vector<ThreadNow> seen;
  for (auto& [tid, task] : tasks) {
    Thread& thread = threads_[tid];
    if (!look_at(task, thread, tasks, partners)) continue;
    thread.in_background = (thread.in_background || !saw_a_thread_) && !waits_for_benchmark(thread.wait);
    seen.push_back({task.pid, tid, task.parent_pid, thread.wait, 0, thread.in_background});
  }
  // Servers that are gone hold nobody up, while the end of a command is known only a moment later.
  if (seen.empty() && main_thread_ != kServers) return 0;
  saw_a_thread_ |= !seen.empty();
  for (ThreadNow& thread : seen) {
    thread.waker = thread.wait.state == State::pipe
                       ? pipes_.thread_at(threads_[thread.tid].awaited_end, thread.tid, tasks, ring_)
                       : expected_waker(thread.wait, thread.tid, ring_);
  }
  now_ = std::move(seen);
  const double waiting = share_out(partners);
  charge_until(now_ns());
  for (auto& [tid, thread] : threads_) {
    if (tasks.contains(tid)) continue;
    place_running_time(tid, thread);
    peers_.forget(tid);
  }
  std::erase_if(threads_, [&](const auto& entry) { return !tasks.contains(entry.first); });
  return waiting;
}

double WallProfiler::share_out(const Partners& partners) {
  guessed_.assign(now_.size(), 0);
  if (main_thread_ == kServers) {
    shares_ = share_instant_of_servers(now_);
    awaited_ = partners.waiting;
    is_at_work_ = false;
    for (size_t at = 0; at < now_.size(); ++at) is_at_work_ |= shares_[at] > 0 && !now_[at].in_background;
    for (double& share : shares_) share *= partners.waiting;
    return std::max(0.0, partners.waiting - std::reduce(shares_.begin(), shares_.end()));
  }
  shares_ = share_instant(now_, main_thread_, guessed_);
  double waiting = 0;
  for (size_t at = 0; at < now_.size(); ++at) waiting += now_[at].wait.peer == Peer::partner ? shares_[at] : 0;
  return waiting;
}

void WallProfiler::charge_until(std::uint64_t time) {
  if (time <= charged_until_) return;
  const auto length = static_cast<double>(time - charged_until_), from = static_cast<double>(charged_until_ - start_);
  charged_until_ = time;
  awaited_ns_ += length * awaited_;
  at_work_ns_ += is_at_work_ ? length : 0;
  const std::string_view phase = builder_.target.phases.at(time);
  for (size_t at = 0; at < now_.size(); ++at) {
    const pid_t tid = now_[at].tid;
    Thread& thread = threads_[tid];
    const double guess = length * guessed_[at];
    const Times times{length, std::max(0.0, length * shares_[at] - guess)};
    if (now_[at].wait.peer == Peer::unseen) unseen_ns_ += length * shares_[at];
    const bool running = now_[at].wait.state == State::running;
    if (running) {
      for (size_t type = 0; type < times.size(); ++type) thread.unplaced[type] += times[type];
      thread.unplaced_guess += guess;
    } else {
      if (thread.phase != phase)
        thread.blocked_at = builder_.labelled(thread.blocked_at, label::phase, thread.phase = phase);
      builder_.profile.add(thread.blocked_at, times);
      if (guess > 0) builder_.profile.add(as_guess(thread.blocked_at), 1, guess);
    }
    timeline_.add(tid, builder_.target.name_of(tid),
                  {from, from + length, running ? running_sample_of(tid) : thread.blocked_at});
  }
}

// For the timeline, whose spans must name samples of the profile.
Sample WallProfiler::running_sample_of(pid_t tid) {
  const RunningPlace* last = missed_time_.last_of(tid);
  const Sample sample =
      last != nullptr ? last->main() : builder_.labelled(builder_.below({}, kUnsampledFrame), label::state, "running");
  builder_.profile.add(sample, 0, 0);
  return sample;
}

Sample WallProfiler::as_guess(Sample sample) { return builder_.labelled(sample, kWakerLabel, kGuessedWaker); }

void WallProfiler::add(const RunningSample& sample) {
  RunningPlace place = place_running(builder_, sample);
  place.user.labels = place.kernel.labels = builder_.labelled(place.user, label::state, "running").labels;
  missed_time_.note(sample.seen.tid, place, sample.weight);
  if (const auto thread = threads_.find(sample.seen.tid); thread != threads_.end())
    place_running_time(thread->first, thread->second);
}

void WallProfiler::place_running_time(pid_t tid, Thread& thread) {
  const RunningPlace* place = missed_time_.last_of(tid);
  for (size_t type = 0; type < thread.unplaced.size(); ++type) {
    const double time = std::exchange(thread.unplaced[type], 0);
    place != nullptr ? place->add(builder_.profile, type, time) : void(never_sampled_[type] += time);
  }
  const double guess = std::exchange(thread.unplaced_guess, 0);
  if (place == nullptr) {
    never_sampled_[1] += guess;
  } else if (guess > 0) {
    RunningPlace{as_guess(place->user), as_guess(place->kernel), place->kernel_share}.add(builder_.profile, 1, guess);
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
    const double rest = missed_time_.add_brief_threads(builder_.profile, type, never_sampled_[type]);
    if (rest > 0) builder_.profile.add(running_sample_of(0), type, rest);
  }
  // A server can finish a brief request between the look at its client and the look at itself. So the instants give
  // the proportions, and the total is the client's wait, as far as the servers were at work for that long.
  if (const double due = std::min(awaited_ns_, at_work_ns_); due > builder_.profile.total(1))
    scale_elapsed_to(builder_.profile, due);
  auto named = builder_.name(builder_.profile);
  std::vector<ThreadTimeline> timeline = timeline_.take();
  for (ThreadTimeline& thread : timeline) {
    for (auto& span : thread.spans) span.sample = named(span.sample);
  }
  return {std::move(named.profile), builder_.quality, {}, std::move(timeline)};
}

}  // namespace whyslow::profilers
