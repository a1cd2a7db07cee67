#include "profilers/recording/target.h"

#include <climits>

#include "profilers/recording/clock.h"
#include "profilers/recording/live_memory.h"
#include "support/machine.h"
#include "support/text.h"

namespace whyslow::profilers {

using agent::RecordKind;
using End = unwind::CallStack::End;

Target::Target(const Request& request, const AgentRing& ring, const std::string& agent_path)
    : phases(request), ring_(ring), agent_module_(modules.open(agent_path)) {}

void Target::update(const AgentRecord& record) {
  // An ended process is kept for a while: its destructors and other threads still make samples.
  constexpr size_t kEndedKept = 256;
  if (record.thread_name[0] != '\0') name_thread(record.tid, record.thread_name);
  switch (record.kind) {
    case RecordKind::started:
    case RecordKind::remapped:
      agent_started_ = true;
      processes_[record.pid] = {.has_agent = true};
      [[fallthrough]];
    case RecordKind::mappings:
      return modules.add_all(processes_[record.pid].space, record.pid, record.payload);
    case RecordKind::forked:
      name_thread(record.pid, name_of(static_cast<pid_t>(record.subject)));
      processes_[record.pid] = {processes_[static_cast<pid_t>(record.subject)].space, true};
      return;
    case RecordKind::ended:
      if (record.subject != 0) return void(processes_[record.pid] = {});
      ended_.push_back(record.pid);
      if (ended_.size() <= kEndedKept) return;
      processes_.erase(ended_.front());
      return ended_.pop_front();
    case RecordKind::timed_loop:
      return phases.note_timer(record.time, record.subject != 0);
    default:
      return;
  }
}

bool Target::has_agent(pid_t pid) const {
  const auto process = processes_.find(pid);
  return process != processes_.end() && process->second.has_agent;
}

// dlopen is not announced, so a sample can meet code that is new. If that code is gone again by now, the agent listed
// the mappings before it went. Hence the order: read them live, then prefer a list that is waiting in the ring.
bool Target::refresh_mappings(bool from_ring) {
  const pid_t pid = observation_.pid;
  Process& process = processes_[pid];
  if (observation_.time < process.next_refresh) return false;
  process.next_refresh = now_ns();
  const std::string live = read_live_maps(pid, observation_.tid);
  const auto listed = from_ring ? ring_.next_mappings_of(pid) : std::nullopt;
  modules.add_all(process.space, pid, listed ? listed->payload : live);
  return true;
}

const Observation& Target::observe(const AgentRecord& record) {
  const auto walk = [&]() -> const Observation& {
    return observe_copy(record.pid, record.tid, record.time, processes_[record.pid].space, record.registers,
                        record.payload, record.payload.size() == agent::kMaxPayloadBytes);
  };
  if (walk().stack.end == End::unmapped_code && refresh_mappings(true)) walk();
  return observation_;
}

const Observation& Target::observe_live(pid_t pid, pid_t tid, const unwind::Registers& registers) {
  LiveMemory live(tid);
  const unwind::StackMemory memory{.read_beyond = [&](std::uint64_t address) { return live.word(address); }};
  observation_.pid = pid;
  observation_.tid = tid;
  observation_.time = now_ns();
  unwind::walk(processes_[pid].space, registers, memory, observation_.stack);
  if (observation_.stack.end == End::unmapped_code && refresh_mappings(false)) {
    unwind::walk(processes_[pid].space, registers, memory, observation_.stack);
  }
  return without_agent_frames();
}

const Observation& Target::observe_copy(pid_t pid, pid_t tid, std::uint64_t time, const unwind::AddressSpace& space,
                                        const unwind::Registers& registers, std::string_view stack, bool was_cut) {
  observation_.pid = pid;
  observation_.tid = tid;
  observation_.time = time;
  unwind::StackMemory memory{registers.has(unwind::kStackPointer) ? registers.sp() : 0, stack};
  unwind::walk(space, registers, memory, observation_.stack);
  if (was_cut && observation_.stack.end == End::cut) {
    LiveMemory live(tid);
    memory.read_beyond = [&](std::uint64_t address) { return live.word(address); };
    unwind::CallStack whole;
    unwind::walk(space, registers, memory, whole);
    if (whole.complete() && outer_frames_are_steady(whole)) observation_.stack = std::move(whole);
  }
  return without_agent_frames();
}

// The frames beyond a copy are read some milliseconds after the sample. They are the sample's own only if the thread
// keeps them for much longer than that. Their set is compared, since the depth of a recursion varies.
bool Target::outer_frames_are_steady(const unwind::CallStack& whole) {
  constexpr std::uint64_t kSteadyNs = 40'000'000;  // Ten readings of the samples.
  std::set<std::uint64_t> callers;
  for (const unwind::Location& frame :
       std::span(whole.frames).subspan(std::min(whole.frames.size(), observation_.stack.frames.size())))
    callers.insert(frame.address);
  auto& [known, trusted_from] = outer_frames_.try_emplace(observation_.tid, callers, 0).first->second;
  if (std::exchange(known, callers) != callers) trusted_from = now_ns() + kSteadyNs;
  return now_ns() >= trusted_from;
}

const Observation& Target::without_agent_frames() {
  auto& frames = observation_.stack.frames;
  const auto is_agent = [&](const unwind::Location& place) { return place.module == agent_module_.get(); };
  observation_.in_agent = !frames.empty() && is_agent(frames.front());
  std::erase_if(frames, is_agent);
  return observation_;
}

void Target::name_ahead(const fs::path& program) {
  constexpr std::uint64_t kIntervalNs = 20'000'000;  // Few addresses are new in this time, and left for the end.
  if (now_ns() < next_naming_) return;
  next_naming_ = now_ns() + kIntervalNs;
  // The fourth field is RUNNABLE/ALL threads. It counts this one, which is about to sleep.
  const std::string load = try_read_file("/proc/loadavg").value_or("");
  const auto fields = split(load, " /");
  if (fields.size() > 3 && parse_number<int>(fields[3]).value_or(INT_MAX) <= usable_cpus())
    addresses.read_symbols_ahead(program);
}

unwind::Location Target::find_variable(pid_t pid, std::uint64_t address) {
  return processes_[pid].space.find_data(address);
}

}  // namespace whyslow::profilers
