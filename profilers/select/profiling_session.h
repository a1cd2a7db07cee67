#pragma once

#include <optional>
#include <set>

#include "profilers/alloc/alloc_profiler.h"
#include "profilers/cpu/cpu_profiler.h"
#include "profilers/cpu/perf_sampler.h"
#include "profilers/lock/lock_profiler.h"
#include "profilers/recording/agentless.h"
#include "profilers/runtimes/scripts.h"
#include "profilers/select/executable.h"
#include "profilers/wall/wall_profiler.h"

namespace whyslow::profilers {

// A tree of processes under whyslow's own profilers: chooses the sources of samples, and drains them while it runs.
class Session {
 public:
  explicit Session(const Request& request);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // Runs the request's command, and takes its servers along.
  launch::Outcome run();
  // Gives the agent to all that a set-up starts, and samples nothing yet.
  launch::Outcome run_set_up(launch::Command command, std::optional<launch::Process>& process);

  // Starts sampling processes that are running. Then call follow, or drain and poll_threads in a loop of your own.
  void attach(Tasks running, pid_t main_thread);
  // `ends_within` waits for at most the time that it is given.
  void follow(const std::function<bool(std::chrono::nanoseconds)>& ends_within);
  // `last`: no process is left that could finish a record.
  void drain(bool last);
  // Returns what WallProfiler::poll does.
  double poll_threads(const Partners& partners);
  // Ends the sampling. The session can be attached again.
  Recording finish(const launch::Outcome& outcome);

  bool has_perf_event() const { return perf_.has_value(); }
  const std::set<pid_t>& processes() const { return tasks_->processes(); }
  std::set<fs::path> mapped_files();

 private:
  bool wants(ProfileKind kind) const { return request_.kinds.contains(kind); }
  template <typename Subject>
  void attach_perf(Subject&& subject, bool has_agent);
  void configure_agent();
  void start_profilers(pid_t main_thread);
  void handle(const AgentRecord& record);
  void add_time_sample(const RunningSample& sample);
  void say_what_was_missed(ProfileKind kind, Capture& capture, const launch::Usage& usage) const;

  const Request& request_;
  Program program_;
  std::string agent_path_;
  AgentRing ring_;
  Target target_;
  runtimes::Scripts scripts_;
  std::optional<Tasks> tasks_;
  std::optional<PerfSampler> perf_;
  bool perf_samples_time_ = false, perf_sees_kernel_ = false;
  bool switches_often_ = request_.servers != nullptr;
  std::optional<CpuProfiler> cpu_;
  std::optional<WallProfiler> wall_;
  std::optional<LockProfiler> lock_;
  std::optional<AllocProfiler> alloc_;
  AgentlessWatch agentless_;
  std::uint64_t start_ = 0, lost_before_ = 0;
  std::optional<fs::path> own_perf_map_;
};

}  // namespace whyslow::profilers
