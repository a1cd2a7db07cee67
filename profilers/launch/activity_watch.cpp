#include "profilers/launch/activity_watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "profilers/launch/capacity.h"
#include "profilers/launch/process_tree.h"

namespace whyslow::launch {
namespace {

constexpr double kShortestIntervalNs = 2e6;  // About one time slice.
constexpr double kLargestWatchShare = 0.02;  // Of one processor.
constexpr double kPeriodNs = 20e6;           // Several time slices, so that all runnable threads have had a turn.

double clock_ns(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

// Calls `visit` with each thread below the keeper, its CPU time and its wait.
void for_each_thread(pid_t keeper, const auto& visit) {
  std::vector<pid_t> processes = keeper != 0 ? children_of(keeper, keeper) : std::vector<pid_t>();
  for (std::size_t next = 0; next < processes.size(); ++next) {
    const pid_t process = processes[next];
    for (const pid_t thread : threads_of(process)) {
      const auto counts = numbers_in(fmt::format("/proc/{}/task/{}/schedstat", process, thread));
      if (counts.size() >= 2) visit(thread, counts[0], counts[1]);
      std::ranges::copy(children_of(process, thread), std::back_inserter(processes));
    }
  }
}

}  // namespace

ActivityWatch::ActivityWatch(pid_t keeper, pid_t helpers_keeper)
    : keeper_(keeper),
      helpers_keeper_(helpers_keeper),
      idle_before_ns_(idle_processor_ns()),
      interval_(std::llround(kShortestIntervalNs)) {
  for_each_thread(helpers_keeper_, [&](pid_t thread, double cpu_ns, double wait_ns) {
    threads_[thread] = {cpu_ns, wait_ns};
  });
}

void ActivityWatch::start(pid_t first_thread, const keeper::Reading& first) {
  first_thread_ = first_thread;
  first_ = first;
  sampled_at_ = static_cast<double>(first.time_ns);
  threads_[first_thread] = {static_cast<double>(first.cpu_ns), static_cast<double>(first.wait_ns)};
  for (auto& [id, counts] : threads_) counts.placed_until = sampled_at_;
  of_first_thread_ = {{sampled_at_, {}}};
}

// The kernel updates a thread's counts only when it gets or loses a processor. So the new time is placed to end after
// the previous sample, and to begin after the time that was placed before. Returns the new CPU time.
double ActivityWatch::advance(pid_t thread, const Counts& current, double now) {
  Counts& known = threads_.try_emplace(thread, Counts{0, 0, sampled_at_}).first->second;
  const double cpu_ns = current.cpu_ns - known.cpu_ns;
  const double runnable_ns = cpu_ns + current.wait_ns - known.wait_ns;
  if (cpu_ns < 0 || runnable_ns <= 0) return 0;
  const auto start = static_cast<double>(first_.time_ns);
  const double end = std::min(now, std::max(known.placed_until + runnable_ns, sampled_at_));
  const double from = std::max(0.0, end - runnable_ns - start), to = std::max(end - start, from + 1);
  known = {current.cpu_ns, current.wait_ns, end};

  cpu_set_t processors{};
  sched_getaffinity(thread, sizeof processors, &processors);
  periods_.resize(std::max(periods_.size(), static_cast<std::size_t>(to / kPeriodNs) + 1));
  for (auto number = static_cast<std::size_t>(from / kPeriodNs); number * kPeriodNs < to; ++number) {
    const double part = (std::min(to, (number + 1) * kPeriodNs) - std::max(from, number * kPeriodNs)) / (to - from);
    Period& period = periods_[number];
    period.threads[thread].wait_ns += part * (runnable_ns - cpu_ns);
    period.threads[thread].cpu_ns += part * cpu_ns;
    CPU_OR(&period.processors, &period.processors, &processors);
  }
  return cpu_ns;
}

double ActivityWatch::read_threads(pid_t keeper) {
  double added_cpu_ns = 0;
  for_each_thread(keeper, [&](pid_t thread, double cpu_ns, double wait_ns) {
    read_at_ = clock_ns(CLOCK_MONOTONIC);  // Each time, since whyslow can be preempted between two threads.
    added_cpu_ns += advance(thread, {cpu_ns, wait_ns}, read_at_);
  });
  return added_cpu_ns;
}

void ActivityWatch::sample() {
  const double spent_before = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  const double began = clock_ns(CLOCK_MONOTONIC);
  seen_cpu_ns_ += read_threads(keeper_);
  read_threads(helpers_keeper_);
  sampled_at_ = began;
  if (const Counts& counts = threads_[first_thread_]; threads_.size() == 1) {
    of_first_thread_.push_back({read_at_, {counts.cpu_ns - first_.cpu_ns, counts.wait_ns - first_.wait_ns}});
  }
  const double cost_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - spent_before;
  interval_ = std::chrono::nanoseconds(std::llround(std::max(kShortestIntervalNs, cost_ns / kLargestWatchShare)));
}

std::vector<Activity::Point> ActivityWatch::timeline_of_periods(double end) const {
  static const double quota = processor_quota();
  std::vector<Activity::Point> timeline{of_first_thread_.front()};
  for (std::size_t number = 0; timeline.back().time < end; ++number) {
    const Period period = number < periods_.size() ? periods_[number] : Period{};
    Activity::Point point = timeline.back();
    const double length = std::min(kPeriodNs, end - point.time);
    double runnable_ns = 0, cpu_ns = 0, weighted_wait = 0;
    for (const auto& [id, counts] : period.threads) {
      runnable_ns += counts.cpu_ns + counts.wait_ns;
      cpu_ns += counts.cpu_ns;
      weighted_wait += (counts.cpu_ns + counts.wait_ns) * counts.wait_ns;
    }
    const int allowed = CPU_COUNT(&period.processors);  // 0 where the threads had ended when they were read.
    const double runnable_threads = runnable_ns / length;
    const double parallelism =
        std::max(1.0, std::min<double>({runnable_threads, quota, allowed > 0 ? allowed : runnable_threads}));
    point.time = length < kPeriodNs ? end : point.time + length;
    point.so_far.cpu_ns += cpu_ns;
    // The delay is the time beyond what this work takes on an idle machine, and at most the threads' mean wait.
    const double excess_ns = std::min(length, runnable_ns) - cpu_ns / parallelism;
    point.so_far.delay_ns += std::min(excess_ns, weighted_wait / std::max(runnable_ns, 1.0));
    timeline.push_back(point);
  }
  return timeline;
}

Activity ActivityWatch::finish(const keeper::Reading& last, double cpu_ns) {
  // Less unseen CPU time is no thread: rusage and schedstat stop counting at different points of the exit.
  constexpr double kLeastThreadNs = 0.5e6;
  constexpr double kIdleStepNs = 10e6;  // The resolution of /proc/stat.
  const auto start = static_cast<double>(first_.time_ns), end = static_cast<double>(last.time_ns);
  const double idle_ns = idle_processor_ns() - idle_before_ns_;
  const Counts final{static_cast<double>(last.cpu_ns), static_cast<double>(last.wait_ns)};
  seen_cpu_ns_ += advance(first_thread_, final, end);
  read_threads(helpers_keeper_);
  const double unseen_ns = std::max(0.0, cpu_ns - static_cast<double>(first_.cpu_ns) - seen_cpu_ns_);

  if (threads_.size() == 1 && unseen_ns < kLeastThreadNs) {
    std::erase_if(of_first_thread_, [&](const Activity::Point& point) { return point.time >= end; });
    of_first_thread_.push_back({end, {seen_cpu_ns_ + unseen_ns, final.wait_ns - first_.wait_ns}});
    return {std::move(of_first_thread_), 1};
  }
  Activity activity{timeline_of_periods(end), std::max<int>(2, threads_.size())};
  const Activity::Amounts seen = activity.total();
  // Only the delay that other processes caused counts. Threads too brief to be seen may have caused as much as they
  // ran, and other processes cannot have caused more than they ran.
  const double others_ns = usable_processors() * (end - start) - idle_ns - seen.cpu_ns - unseen_ns + kIdleStepNs;
  const double delay_ns = std::max(0.0, std::min(seen.delay_ns - unseen_ns, others_ns));
  for (Activity::Point& point : activity.timeline) {
    point.so_far.delay_ns *= delay_ns > 0 ? delay_ns / seen.delay_ns : 0;
    point.so_far.cpu_ns += unseen_ns * (point.time - start) / (end - start);
  }
  return activity;
}

}  // namespace whyslow::launch
