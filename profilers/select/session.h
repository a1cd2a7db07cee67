#pragma once

#include <optional>
#include <set>

#include "profilers/alloc/alloc_profiler.h"
#include "profilers/cpu/cpu_profiler.h"
#include "profilers/cpu/perf_sampler.h"
#include "profilers/lock/lock_profiler.h"
#include "profilers/recording/agentless.h"
#include "profilers/select/program.h"
#include "profilers/wall/wall_profiler.h"

namespace whyslow::profilers {

// One run under whyslow's own profilers: chooses the sources of samples, and drains them while the command runs.
class Session {
 public:
  explicit Session(const Request& request);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  launch::Outcome run();
  Recording finish(const launch::Outcome& outcome);
  std::set<fs::path> mapped_files() const;

 private:
  bool wants(ProfileKind kind) const { return request_.kinds.contains(kind); }
  void attach_perf(pid_t pid);
  void start_profilers(pid_t pid);
  launch::Outcome follow(launch::Process& process);
  void drain(bool last);
  void handle(const AgentRecord& record);
  void add_time_sample(const RunningSample& sample);
  void poll_threads(Tasks& tasks);
  void say_what_was_missed(ProfileKind kind, Capture& capture, const launch::Usage& usage) const;

  const Request& request_;
  Program program_;
  std::string agent_path_;
  AgentRing ring_;
  Target target_;
  std::optional<PerfSampler> perf_;
  bool perf_samples_time_ = false, perf_sees_kernel_ = false;
  std::optional<CpuProfiler> cpu_;
  std::optional<WallProfiler> wall_;
  std::optional<LockProfiler> lock_;
  std::optional<AllocProfiler> alloc_;
  AgentlessWatch agentless_;
  std::uint64_t start_ = 0;
  std::optional<fs::path> own_perf_map_;
};

}  // namespace whyslow::profilers
