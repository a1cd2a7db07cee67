#pragma once

#include <optional>

#include "profilers/launch/process_tree.h"
#include "profilers/recording/servers.h"
#include "profilers/select/profiling_session.h"

namespace whyslow::profilers {

// Runs a set-up under the profilers, so that they can enter the servers that it starts. Those end with this object.
// They are sampled only while a client runs, which may happen several times.
class ProfiledServers : public Servers {
 public:
  // `request` is that of the clients, but with the set-up as its command.
  explicit ProfiledServers(Request request);
  ~ProfiledServers() override;

  launch::Outcome set_up();
  pid_t keeper_pid() const { return setup_->keeper_pid(); }

  void begin(PhaseAt phase_at) override;
  void drain() override { session_.drain(false); }
  void poll(const std::set<pid_t>& client_processes, double waiting) override;
  void end() override;
  const std::set<pid_t>& processes() const override { return session_.processes(); }
  launch::Outcome run_client(const launch::Command& command, const PhaseAt& phase_at) override;
  const launch::Usage& usage() const override { return usage_; }
  void add_to(Captures& client, std::string_view only_phase) override;

 private:
  // A server that its runtime's own profiler records.
  struct SelfProfiled {
    std::string_view runtime;
    std::unique_ptr<runtimes::AttachedProfiler> profiler;
    std::unique_ptr<launch::TreeMeter> meter;
  };
  Tasks attach_own_profilers();
  void add_own_profiles(std::uint64_t end);
  void add_captures(Captures& sum, const Captures& captures, std::string_view name);

  Request request_;
  Session session_;
  std::optional<launch::Process> setup_;
  std::optional<launch::TreeMeter> meter_;
  std::vector<SelfProfiled> self_profiled_;
  std::set<fs::path> leftover_files_;
  std::uint64_t start_ = 0;
  std::vector<ClientStretch> stretches_;  // Only for the self-profiled, whose recordings are read afterwards.
  Captures captures_;
  launch::Usage usage_;
};

}  // namespace whyslow::profilers
