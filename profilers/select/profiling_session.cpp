#include "profilers/select/profiling_session.h"

#include <fmt/format.h>

#include <random>

#include "profilers/cpu/perf_events.h"
#include "profilers/cpu/stop_sampler.h"
#include "profilers/recording/clock.h"
#include "profilers/recording/servers.h"
#include "support/failure.h"
#include "support/install_paths.h"

namespace whyslow::profilers {

using agent::RecordKind;

constexpr std::uint64_t kLongestDrainIntervalNs = 4'000'000;

Session::Session(const Request& request)
    : request_(request),
      program_(inspect_program(request.command)),
      agent_path_(
          preloadable_file(wants(ProfileKind::lock) || wants(ProfileKind::alloc) ? "agent-full.so" : "agent-time.so")),
      target_(request, ring_, agent_path_),
      scripts_(request) {
  target_.script_label = [this](pid_t pid, pid_t tid, std::uint64_t time) {
    return scripts_.label_for({pid, tid, time});
  };
}

// The timer sees system time with its stacks, and perf_event in user mode does not. So unless it is asked for, the
// latter serves only where there can be no timer. The same goes between a client and a server: perf_event costs at each
// switch of threads, which in a virtual machine can triple the time of a request.
template <typename Subject>
void Session::attach_perf(Subject&& subject, bool has_agent) {
  const std::string event = wants(ProfileKind::cpu) ? request_.event : "";
  perf_samples_time_ = false;
  if (request_.backend == Backend::timer && !event.empty())
    throw Failure("--event needs perf_event, so it cannot go with --backend timer");
  if (request_.backend == Backend::timer || (!wants(ProfileKind::cpu) && !wants(ProfileKind::wall))) return;
  const bool required = request_.backend == Backend::perf || !event.empty();
  if (!required && has_agent && switches_often_) return;
  perf_event_attr attributes = encode_event(event, request_.samples_per_second);
  int error = perf_.emplace(target_).attach(attributes, subject);
  perf_sees_kernel_ = error == 0;
  if (error == EACCES && happens_only_in_kernel(attributes)) {
    throw Failure(
        fmt::format("cannot sample {}: it happens in the kernel, which you may not sample. Run whyslow with "
                    "sudo, or after: sudo sysctl kernel.perf_event_paranoid=1",
                    event));
  }
  if (error == EACCES && (required || !has_agent)) {
    attributes.exclude_kernel = attributes.exclude_hv = 1;
    error = perf_.emplace(target_).attach(attributes, subject);
  }
  perf_samples_time_ = error == 0 && event.empty();
  if (error == 0) return;
  perf_.reset();
  errno = error;
  if (required)
    throw system_failure(fmt::format("sample {} through perf_event", event.empty() ? "CPU time" : event),
                         perf_event_remedy(error));
}

void Session::configure_agent() {
  const bool needs_time = wants(ProfileKind::wall) || (wants(ProfileKind::cpu) && request_.event.empty());
  ring_.shared().settings = {.timer_interval_ns = needs_time ? 1'000'000'000 / request_.samples_per_second : 0,
                             .timer_fires_once = perf_samples_time_,
                             .locks = wants(ProfileKind::lock),
                             .allocations = wants(ProfileKind::alloc),
                             .wakers = wants(ProfileKind::wall),
                             .timed_loop = request_.follow_cpu_clock_reads};
}

void Session::start_profilers(pid_t main_thread) {
  const double period_ns = 1e9 / request_.samples_per_second;
  const SamplingMethod perf{"perf", period_ns, perf_sees_kernel_},
      timer{"timer", std::max(period_ns, kernel_tick_ns())};
  start_ = now_ns();
  lost_before_ = ring_.lost_records();
  if (wants(ProfileKind::cpu)) cpu_.emplace(target_, perf_ ? perf : timer, request_.event);
  // A client that another profiler records is only watched for its waits.
  if (wants(ProfileKind::wall) || request_.kinds.empty())
    wall_.emplace(target_, ring_.shared(), (perf_samples_time_ ? perf : timer).backend, main_thread, start_);
  if (wants(ProfileKind::lock)) lock_.emplace(target_, start_);
  if (wants(ProfileKind::alloc)) alloc_.emplace(target_, ring_.shared());
}

launch::Outcome Session::run() {
  launch::Command command = request_.command;
  bool writes_perf_map = false;
  if (!request_.kinds.empty()) {
    if (!program_.refuses_preload()) preload_agent(command, agent_path_, ring_.path());
    scripts_.prepare(command);
    for (const runtimes::Runtime& runtime : runtimes::all()) {
      if (runtime.own_profiler != nullptr)
        writes_perf_map |= runtime.own_profiler().ask_for_perf_map(command, program_.path);
    }
  }
  Servers* const servers = request_.servers;
  if (servers != nullptr) servers->begin([this](std::uint64_t time) { return target_.phases.at(time); });
  std::optional<launch::Outcome> outcome;
  {
    launch::Process process(command);
    if (writes_perf_map) own_perf_map_.emplace(perf_map_path(process.pid()));
    tasks_.emplace(Tasks::below(process.keeper_pid()));
    attach_perf(process.pid(), program_.why_no_agent().empty());
    configure_agent();
    start_profilers(process.pid());
    process.release();
    follow([&](std::chrono::nanoseconds pause) { return (outcome = process.wait_for(pause)).has_value(); });
  }
  drain(true);
  if (servers != nullptr) servers->end();
  return *outcome;
}

launch::Outcome Session::run_set_up(launch::Command command, std::optional<launch::Process>& process) {
  switches_often_ = true;
  preload_agent(command, agent_path_, ring_.path());
  scripts_.prepare(command);
  for (const runtimes::Runtime& runtime : runtimes::all()) {
    if (runtime.own_profiler != nullptr) runtime.own_profiler().prepare_for_attaching(command);
  }
  process.emplace(command);
  attach_perf(process->pid(), true);  // Only to learn what the agent's timer will be needed for.
  configure_agent();
  perf_.reset();
  ring_.shared().settings.leaves_jvms = request_.leaves_choice_of_profiler();
  process->release();
  for (;; drain(false)) {
    if (const auto outcome = process->wait_for(std::chrono::nanoseconds(kLongestDrainIntervalNs))) return *outcome;
  }
}

void Session::attach(Tasks running, pid_t main_thread) {
  drain(false);
  auto& threads = tasks_.emplace(std::move(running)).refresh();
  for (auto& [tid, task] : threads) target_.name_thread(tid, task.name());
  attach_perf(*tasks_,
              std::ranges::all_of(threads, [&](const auto& entry) { return target_.has_agent(entry.second.pid); }));
  if (!target_.agent_started()) configure_agent();
  agentless_ = {};
  agentless_.skip_past(threads);
  start_profilers(main_thread);
}

void Session::follow(const std::function<bool(std::chrono::nanoseconds)>& ends_within) {
  constexpr std::uint64_t kMostSamplesBetweenDrains = 8;
  // Looking at threads takes at most this part of one CPU, however many there are.
  constexpr std::uint64_t kPauseOverWork = 10;
  Servers* const servers = request_.servers;
  const std::uint64_t period = 1'000'000'000 / request_.samples_per_second;
  const std::uint64_t drain_interval = std::min(kLongestDrainIntervalNs, kMostSamplesBetweenDrains * period);
  const std::uint64_t poll_interval = wall_ ? period : kLongestDrainIntervalNs;
  const bool perf_sees_all = perf_ && request_.kinds == std::set{ProfileKind::cpu} && servers == nullptr;
  // Uneven intervals, so that polls do not fall into step with a periodic program.
  std::minstd_rand random(start_);
  std::uniform_int_distribution<std::uint64_t> uneven(poll_interval / 2, poll_interval * 3 / 2);
  for (std::uint64_t next_poll = perf_sees_all ? UINT64_MAX : start_ + uneven(random);;) {
    const std::uint64_t now = now_ns(), pause = std::min(drain_interval, next_poll - std::min(next_poll, now));
    if (ends_within(std::chrono::nanoseconds(pause))) return;
    drain(false);
    if (servers != nullptr) servers->drain();
    if (request_.names_ahead) target_.name_ahead(program_.path);
    if (now_ns() < next_poll) continue;
    const std::uint64_t before = now_ns(CLOCK_THREAD_CPUTIME_ID);
    const double waiting = poll_threads({servers != nullptr ? servers->processes() : std::set<pid_t>()});
    if (servers != nullptr) servers->poll(processes(), waiting);
    next_poll = now_ns() + std::max(uneven(random), kPauseOverWork * (now_ns(CLOCK_THREAD_CPUTIME_ID) - before));
  }
}

// The agent's ring comes first, since it says which phase perf_event's samples belong to.
void Session::drain(bool last) {
  const std::uint64_t time = now_ns();
  ring_.drain([this](const AgentRecord& record) { handle(record); }, last);
  if (!perf_) return;
  perf_->drain(time, [this](const RunningSample& sample) {
    if (!perf_samples_time_) return cpu_->add(sample);
    if (!scripts_.needs_timer(sample.seen.pid)) add_time_sample(sample);
  });
}

void Session::handle(const AgentRecord& record) {
  target_.update(record);
  scripts_.see(record);
  if (start_ == 0) return;
  if (alloc_) alloc_->add(record);
  if (lock_ && (record.kind == RecordKind::lock_wait || record.kind == RecordKind::lock_held)) lock_->add(record);
  const auto used = static_cast<double>(record.weight);
  if (cpu_ && record.kind == RecordKind::cpu_total) cpu_->end_thread(record.tid, used, record.amount);
  if (record.kind != RecordKind::cpu) return;
  const bool perf_has_it = perf_samples_time_ && !scripts_.needs_timer(record.pid);
  add_time_sample(
      {target_.observe(record), perf_has_it ? 0 : used, std::min(1.0, record.amount / std::max(used, 1.0))});
}

void Session::add_time_sample(const RunningSample& sample) {
  if (cpu_ && request_.event.empty()) cpu_->add(sample);
  if (wall_) wall_->add(sample);
}

double Session::poll_threads(const Partners& partners) {
  auto& threads = tasks_->refresh();
  const double waiting = wall_ ? wall_->poll(threads, partners) : 0;
  const bool must_stop_them = !perf_samples_time_ && ring_.shared().settings.timer_interval_ns != 0;
  agentless_.poll(threads, target_, [&](Task& task, double used_ns) {
    return !must_stop_them ||
           sample_by_stopping(target_, task, used_ns, [this](const RunningSample& sample) { add_time_sample(sample); });
  });
  return waiting;
}

void Session::say_what_was_missed(ProfileKind kind, Capture& capture, const launch::Usage& usage) const {
  constexpr double kSurelySampledNs = 100e6;
  CaptureQuality& quality = capture.quality;
  const bool needs_agent = kind == ProfileKind::lock || kind == ProfileKind::alloc;
  const bool from_perf = quality.backend == "perf";
  quality.lost_samples = from_perf ? perf_->lost_samples() : ring_.lost_records() - lost_before_;
  const std::string programs = fmt::format("{}", fmt::join(agentless_.programs(), ", "));
  const double cpu_ns = usage.user_ns + usage.system_ns;
  const bool mostly_agentless = !target_.agent_started() || agentless_.used_ns() > cpu_ns / 2;
  const bool own_allocator = kind == ProfileKind::alloc && ring_.shared().own_allocators > 0;

  if (!from_perf && ring_.was_overwritten()) {
    quality.unavailable =
        "the program overwrote the memory that it shares with whyslow, which points to a memory bug in it";
  } else if (needs_agent && program_.is_go) {
    quality.unavailable = "Go has its own allocator and locks. whyslow diagnose sees them for a benchmark of go test";
  } else if (needs_agent && !program_.why_no_agent().empty() && mostly_agentless) {
    quality.unavailable = program_.why_no_agent();
  } else if (needs_agent && mostly_agentless) {
    quality.unavailable =
        fmt::format("whyslow's library could not enter {}: it is static, set-user-id or built with a sanitizer",
                    programs.empty() ? "the program" : programs);
  } else if (own_allocator && capture.profile.total() < usage.peak_memory_bytes / 2) {
    quality.unavailable = "the program defines malloc itself. Link its allocator as a shared library";
  } else if (own_allocator) {
    quality.notes.emplace_back("a process defines malloc itself, so its allocations are left out");
  } else if (needs_agent && agentless_.used_ns() > cpu_ns / 20 && !programs.empty()) {
    quality.notes.push_back(fmt::format("whyslow's library could not enter {}, which is left out", programs));
  } else if (kind == ProfileKind::cpu && !from_perf && mostly_agentless && quality.samples == 0 &&
             cpu_ns > kSurelySampledNs) {
    quality.unavailable =
        "the program does not load libraries, and perf_event and ptrace are both refused; see 'whyslow doctor'";
  }
  if (kind == ProfileKind::wall && wall_->unseen_share() > kNotableWait && !request_.command.words.empty()) {
    quality.notes.emplace_back(
        "much of the time is a wait for a process that whyslow cannot see; it profiles a server that --setup starts");
  }
  if (!quality.unavailable.empty()) capture = {Profile(capture.profile.types()), quality};
}

Recording Session::finish(const launch::Outcome& outcome) {
  const std::uint64_t end = start_ + static_cast<std::uint64_t>(outcome.elapsed_ns);
  Recording recording{.outcome = outcome, .timed_ns = target_.phases.timed_ns(end)};
  if (alloc_) recording.captures[ProfileKind::alloc] = alloc_->finish();  // First: a server's totals go on growing.
  if (cpu_)
    recording.captures[ProfileKind::cpu] =
        request_.event.empty() ? cpu_->finish_time(outcome.usage) : cpu_->finish_events(perf_->counted());
  if (wall_) recording.captures[ProfileKind::wall] = wall_->finish(end);
  if (lock_) recording.captures[ProfileKind::lock] = lock_->finish();
  for (auto& [kind, capture] : recording.captures) say_what_was_missed(kind, capture, outcome.usage);
  scripts_.add_stacks(recording.captures);
  perf_.reset();
  start_ = 0;
  return recording;
}

std::set<fs::path> Session::mapped_files() {
  std::set<fs::path> files = target_.modules.files();
  files.merge(scripts_.source_files());
  files.erase(fs::canonical(agent_path_));
  if (!program_.path.empty()) files.insert(program_.path);
  return files;
}

Session::~Session() {
  std::error_code ignored;
  if (own_perf_map_) fs::remove(*own_perf_map_, ignored);
}

}  // namespace whyslow::profilers
