#include "profilers/select/profiled_servers.h"

#include <fmt/core.h>

#include "profilers/jvm/java_command.h"
#include "profilers/jvm/recorder.h"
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
  jvms_.clear();
  setup_.reset();
  for (const fs::path& path : left_by_jvms_) remove_tree(path);
}

launch::Outcome ProfiledServers::set_up() {
  return session_.run_set_up(jvm::with_jvm_options(request_.command, jvm::options_for_sampling()), setup_);
}

// Gives the threads that are left to the native profilers.
Tasks ProfiledServers::start_jvm_recordings() {
  Tasks tasks = Tasks::below(setup_->keeper_pid());
  for (const pid_t pid : launch::descendants_of(setup_->keeper_pid())) {
    if (!jvm::is_recorded_by_jfr(pid, request_)) continue;
    try {
      left_by_jvms_.merge(jvms_.emplace_back(pid, request_).recording.files_of_jvm());
      tasks.leave_out(pid);
    } catch (const Failure& failure) {
      for (const ProfileKind kind : request_.kinds)
        add_once(captures_[kind].quality.notes, fmt::format("a server's Java code is not named: {}", failure.what()));
    }
  }
  return tasks;
}

void ProfiledServers::begin(PhaseAt phase_at) {
  request_.phase_at = std::move(phase_at);
  captures_.clear();
  stretches_.clear();
  jvms_.clear();
  session_.attach(start_jvm_recordings(), WallProfiler::kServers);
  meter_.emplace(setup_->keeper_pid());
  start_ = now_ns();
  poll({}, 0);  // What is at work before any client is there works in the background.
}

void ProfiledServers::poll(const std::set<pid_t>& client_processes, double waiting) {
  const double left_to_jvms = session_.poll_threads({client_processes, waiting});
  if (jvms_.empty()) return;
  const std::uint64_t now = now_ns();
  const std::string_view phase = request_.phase_at ? request_.phase_at(now) : "";
  if (stretches_.empty() || stretches_.back().waiting != left_to_jvms || stretches_.back().phase != phase)
    stretches_.push_back({stretches_.empty() ? start_ : stretches_.back().end, now, left_to_jvms, std::string(phase)});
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

// The client and a JVM are sampled apart, so a brief request is seldom seen by both. Their instants give the
// proportions, and the client's wait gives the total.
void ProfiledServers::add_jvm_captures(std::uint64_t end) {
  Captures sum;
  for (Jvm& one : jvms_) add_captures(sum, one.recording.collect({start_, end, stretches_}).captures, "java");
  jvms_.clear();
  double waited_ns = 0;
  for (const jvm::ClientStretch& stretch : stretches_) waited_ns += stretch.waiting * (stretch.end - stretch.start);
  for (auto& [kind, capture] : sum) {
    if (kind == ProfileKind::wall) scale_elapsed_to(capture.profile, waited_ns);
    add_capture(captures_[kind], capture);
  }
}

void ProfiledServers::end() {
  const std::uint64_t end = now_ns();
  const DeferredInterrupt deferred;  // It may be what ended the client, whose samples are kept.
  launch::Outcome native{.elapsed_ns = static_cast<double>(end - start_), .usage = usage_ = meter_->read()};
  for (Jvm& one : jvms_) {
    const launch::Usage& used = one.meter.read();
    native.usage.user_ns = std::max(0.0, native.usage.user_ns - used.user_ns);
    native.usage.system_ns = std::max(0.0, native.usage.system_ns - used.system_ns);
  }
  native.usage.peak_memory_bytes = 0;  // Of their start-up too, so it says nothing of this run's allocations.
  session_.drain(false);
  const bool has_native_servers = processes().size() > jvms_.size();
  const Recording recording = session_.finish(native);
  if (has_native_servers || jvms_.empty()) add_captures(captures_, recording.captures, "");
  add_jvm_captures(end);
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
