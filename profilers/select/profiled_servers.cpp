#include "profilers/select/profiled_servers.h"

#include <fmt/core.h>

#include "profilers/recording/clock.h"
#include "profilers/recording/combine.h"
#include "support/failure.h"
#include "support/interrupt.h"
#include "support/lists.h"

namespace whyslow::profilers {
namespace {

Request for_servers(Request request) {
  if (request.backend == Backend::gperftools) request.backend = Backend::automatic;  // It writes only at an exit.
  request.follow_cpu_clock_reads = false;
  return request;
}

}  // namespace

ProfiledServers::ProfiledServers(Request request) : request_(for_servers(std::move(request))), session_(request_) {}

ProfiledServers::~ProfiledServers() {
  self_profiled_.clear();
  setup_.reset();
  for (const fs::path& path : leftover_files_) remove_tree(path);
}

launch::Outcome ProfiledServers::set_up() { return session_.run_set_up(request_.command, setup_); }

// Gives the threads that are left to the native profilers.
Tasks ProfiledServers::attach_own_profilers() {
  Tasks tasks = Tasks::below(setup_->keeper_pid());
  for (const pid_t pid : launch::descendants_of(setup_->keeper_pid())) {
    const runtimes::Runtime* runtime = runtimes::with_own_profiler(request_, pid);
    if (runtime == nullptr) continue;
    try {
      self_profiled_.push_back(
          {runtime->name, runtime->own_profiler().attach(pid, request_), std::make_unique<launch::TreeMeter>(pid)});
      leftover_files_.merge(self_profiled_.back().profiler->leftover_files());
      tasks.leave_out(pid);
    } catch (const Failure& failure) {
      for (const ProfileKind kind : request_.kinds)
        add_once(captures_[kind].quality.notes,
                 fmt::format("a server's {} functions are not named: {}", runtime->name, failure.what()));
    }
  }
  return tasks;
}

void ProfiledServers::begin(PhaseAt phase_at) {
  request_.phase_at = std::move(phase_at);
  captures_.clear();
  stretches_.clear();
  self_profiled_.clear();
  session_.attach(attach_own_profilers(), WallProfiler::kServers);
  meter_.emplace(setup_->keeper_pid());
  start_ = now_ns();
  poll({}, 0);  // What is at work before any client is there works in the background.
}

void ProfiledServers::poll(const std::set<pid_t>& client_processes, double waiting) {
  const double unexplained = session_.poll_threads({client_processes, waiting});
  if (self_profiled_.empty()) return;
  const std::uint64_t now = now_ns();
  const std::string_view phase = request_.phase_at ? request_.phase_at(now) : "";
  if (stretches_.empty() || stretches_.back().waiting != unexplained || stretches_.back().phase != phase)
    stretches_.push_back({stretches_.empty() ? start_ : stretches_.back().end, now, unexplained, std::string(phase)});
  stretches_.back().end = now;
}

void ProfiledServers::add_captures(Captures& sum, const Captures& captures, std::string_view name) {
  for (const auto& [kind, capture] : captures) {
    if (capture.quality.unavailable.empty()) {
      add_capture(sum[kind], below_server_frames(capture, name));
    } else {
      add_once(captures_[kind].quality.notes, "a server is left out: " + capture.quality.unavailable);
    }
  }
}

// The client and these servers are sampled apart, so a brief request is seldom seen by both. Their instants give the
// proportions, and the client's wait gives the total.
void ProfiledServers::add_own_profiles(std::uint64_t end) {
  Captures sum;
  for (SelfProfiled& one : self_profiled_)
    add_captures(sum, one.profiler->collect({start_, end, stretches_}), one.runtime);
  self_profiled_.clear();
  double waited_ns = 0;
  for (const ClientStretch& stretch : stretches_) waited_ns += stretch.waiting * (stretch.end - stretch.start);
  for (auto& [kind, capture] : sum) {
    if (kind == ProfileKind::wall) scale_elapsed_to(capture.profile, waited_ns);
    add_capture(captures_[kind], capture);
  }
}

void ProfiledServers::end() {
  const std::uint64_t end = now_ns();
  const DeferredInterrupt deferred;  // It may be what ended the client, whose samples are kept.
  launch::Outcome native{.elapsed_ns = static_cast<double>(end - start_), .usage = usage_ = meter_->read()};
  for (SelfProfiled& one : self_profiled_) {
    const launch::Usage& used = one.meter->read();
    native.usage.user_ns = std::max(0.0, native.usage.user_ns - used.user_ns);
    native.usage.system_ns = std::max(0.0, native.usage.system_ns - used.system_ns);
  }
  native.usage.peak_memory_bytes = 0;  // Of their start-up too, so it says nothing of this run's allocations.
  session_.drain(false);
  const bool has_native_servers = processes().size() > self_profiled_.size();
  const Recording recording = session_.finish(native);
  if (has_native_servers || self_profiled_.empty()) add_captures(captures_, recording.captures, "");
  add_own_profiles(end);
  request_.phase_at = nullptr;
}

launch::Outcome ProfiledServers::run_client(const launch::Command& command, const PhaseAt& phase_at) {
  const Request watched{.command = command, .phase_at = phase_at, .servers = this};
  return Session(watched).run();
}

void ProfiledServers::add_to(Captures& client, std::string_view only_phase) {
  for (auto& [kind, capture] : captures_) {
    if (!only_phase.empty()) keep_only_phase(capture, only_phase);
  }
  add_servers_to_client(client, std::exchange(captures_, {}));
}

}  // namespace whyslow::profilers
