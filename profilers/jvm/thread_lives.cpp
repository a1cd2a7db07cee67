#include "profilers/jvm/thread_lives.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "collectors/profile/jvm_marks.h"
#include "support/words.h"

namespace whyslow::jvm {
namespace {

// The sampler sleeps for its period between rounds, so its ticks are somewhat longer.
double measure_tick(const Trace& trace, double period) {
  constexpr std::size_t kEnoughGaps = 10;
  constexpr double kLongestTick = 1.8, kUsualTick = 1.1;  // In periods. A longer gap may hide a lost sample.
  std::vector<double> gaps;
  for (const Thread& thread : trace.threads) {
    for (std::size_t at = 1; at < thread.in_java.size(); ++at) {
      const double gap = thread.in_java[at].time - thread.in_java[at - 1].time;
      if (gap < kLongestTick * period) gaps.push_back(gap);
    }
  }
  if (gaps.size() < kEnoughGaps) return kUsualTick * period;
  return std::reduce(gaps.begin(), gaps.end()) / static_cast<double>(gaps.size());
}

// The thread that wakes virtual threads when their time has come.
bool is_timer(const Thread& thread, const ThreadEvidence& evidence) {
  return thread.name == "VirtualThread-unparker" ||
         (evidence.is_of_scheduler && thread.name.ends_with("delayScheduler"));
}

struct Carrier {
  Thread* thread;
  double started;
};

// A virtual thread runs on a carrier, and no event says on which: any that was there and not waiting will do.
template <typename Event>
void hand_to_carriers(Thread& from, const std::vector<Carrier>& carriers, std::vector<Event> Thread::*list) {
  std::size_t turn = 0;
  for (const Event& event : from.*list) {
    for (std::size_t tried = 0; tried < carriers.size(); ++tried) {
      const Carrier& carrier = carriers[++turn % carriers.size()];
      if (carrier.started <= event.time && span_at(carrier.thread->waits, event.time) == nullptr) break;
    }
    if (!carriers.empty()) (carriers[turn % carriers.size()].thread->*list).push_back(event);
  }
}

void mount_virtual_threads(Trace& trace, const std::vector<ThreadEvidence>& evidence) {
  std::vector<Carrier> carriers;
  for (std::size_t id = 0; id < evidence.size(); ++id) {
    if (!evidence[id].is_of_scheduler || is_timer(trace.threads[id], evidence[id])) continue;
    carriers.push_back({&trace.threads[id], evidence[id].started.value_or(0)});
    // In some JDKs a dumped stack stops where the virtual thread's begins.
    std::erase_if(trace.threads[id].at_safepoint, [&](const StackSample& sample) {
      return trace.function_of(sample.stack) == "jdk.internal.vm.Continuation.run";
    });
  }
  for (std::size_t id = 0; id < evidence.size(); ++id) {
    if (!evidence[id].is_virtual) continue;
    hand_to_carriers(trace.threads[id], carriers, &Thread::in_java);
    hand_to_carriers(trace.threads[id], carriers, &Thread::in_native);
    hand_to_carriers(trace.threads[id], carriers, &Thread::allocations);
    trace.threads[id] = {};
  }
}

// A timer and the pollers of sockets wait on behalf of virtual threads. Only a sleep has an event that says where: the
// timer waited for the one that became due meanwhile.
void place_virtual_waits(Trace& trace, const std::vector<ThreadEvidence>& evidence) {
  const auto all_virtual = std::ranges::find_if(evidence, &ThreadEvidence::is_virtual);
  auto sleeps = all_virtual != evidence.end() ? all_virtual->virtual_sleeps : std::vector<VirtualSleep>();
  std::ranges::sort(sleeps, {}, &VirtualSleep::due);
  for (std::size_t id = 0; id < evidence.size(); ++id) {
    Thread& thread = trace.threads[id];
    const bool wakes_sleepers = is_timer(thread, evidence[id]);
    if (!wakes_sleepers && !is_one_of(thread.name, "Read-Poller Write-Poller MasterPoller")) continue;
    const StackId unknown = trace.stacks.push({}, trace.stacks.intern(Frame{trace.stacks.intern(kVirtualThreadFrame)}));
    for (Wait& wait : thread.waits) {
      if (wait.depends_on_thread()) continue;
      const auto due = std::ranges::lower_bound(sleeps, wait.start, {}, &VirtualSleep::due);
      const auto later = std::ranges::upper_bound(sleeps, wait.end, {}, &VirtualSleep::due);
      const auto woken = std::find_if(due, later, [&](const VirtualSleep& sleep) { return sleep.end >= wait.end; });
      wait.stack = wakes_sleepers && woken != later ? woken->stack : unknown;
    }
  }
}

// Each tick samples one thread in native code, in turn, so a sample stands for as many ticks as there were such
// threads.
void weigh_native_samples(Trace& trace) {
  constexpr std::size_t kNeighbours = 32;
  struct Turn {
    StackSample* sample;
    const Thread* thread;
  };
  std::vector<Turn> turns;
  for (Thread& thread : trace.threads) {
    for (StackSample& sample : thread.in_native) turns.push_back({&sample, &thread});
  }
  std::ranges::sort(turns, {}, [](const Turn& turn) { return turn.sample->time; });
  absl::flat_hash_set<const Thread*> others;
  for (std::size_t at = 0; at < turns.size(); ++at) {
    others.clear();
    for (std::size_t before = at; before-- > 0 && at - before < kNeighbours;) {
      const double age = turns[at].sample->time - turns[before].sample->time;
      const bool in_this_turn = age < 2 * trace.tick_ns * static_cast<double>(at - before);
      if (!in_this_turn || turns[before].thread == turns[at].thread || !others.insert(turns[before].thread).second)
        break;
    }
    turns[at].sample->weight = static_cast<float>(trace.tick_ns * static_cast<double>(others.size() + 1));
  }
}

// Blocking system calls have no events that cover them all, so their samples become waits.
void add_native_waits(const Trace& trace, Thread& thread) {
  std::vector<Wait> found;
  std::erase_if(thread.in_native, [&](const StackSample& sample) {
    const auto state = state_in_native(trace.function_of(sample.stack));
    if (!state) return false;
    Wait wait{{sample.time - sample.weight / 2, sample.time + sample.weight / 2}, sample.stack};
    wait.state = *state;
    const auto ran =
        std::ranges::lower_bound(thread.in_java, found.empty() ? 0 : found.back().start, {}, &StackSample::time);
    const bool continues = !found.empty() && found.back().stack == wait.stack &&
                           wait.start - found.back().end < sample.weight / 2 &&
                           (ran == thread.in_java.end() || ran->time > sample.time);
    (continues ? found.back() : found.emplace_back(wait)).end = wait.end;
    return true;
  });
  thread.waits.insert(thread.waits.end(), found.begin(), found.end());
}

// The JVM calls a thread runnable wherever it waits in native code. Its CPU time then stands still between two dumps.
void add_stalls(const Trace& trace, Thread& thread) {
  constexpr double kStalledCpuShare = 0.005;
  std::vector<Wait> stalls;
  for (std::size_t at = 1; at < thread.at_safepoint.size(); ++at) {
    const StackSample& seen = thread.at_safepoint[at];
    const Interval between{thread.at_safepoint[at - 1].time, seen.time};
    if (seen.stack != thread.at_safepoint[at - 1].stack || !trace.is_native(seen.stack) ||
        cpu_used(thread.cpu, between) > kStalledCpuShare * between.length()) {
      continue;
    }
    if (stalls.empty() || stalls.back().end != between.start) {
      stalls.push_back({between, seen.stack});
      stalls.back().state = state_when_blocked(trace.function_of(seen.stack));
    }
    stalls.back().end = between.end;
  }
  for (auto* samples : {&thread.in_native, &thread.at_safepoint}) {
    std::erase_if(*samples, [&](const StackSample& sample) { return span_at(stalls, sample.time) != nullptr; });
  }
  thread.waits.insert(thread.waits.end(), stalls.begin(), stalls.end());
}

// Waits nest where a thread takes a monitor back after Object.wait, and those from samples have no sharp edges.
void make_disjoint(std::vector<Wait>& waits) {
  std::ranges::sort(waits, {}, &Wait::start);
  double covered = waits.empty() ? 0 : waits.front().start;
  for (Wait& wait : waits) {
    wait.start = std::max(wait.start, covered);
    covered = std::max(covered, wait.end);
  }
  std::erase_if(waits, [](const Wait& wait) { return wait.length() <= 0; });
}

// From the first to the last event that shows the thread at work.
std::optional<Interval> activity_of(const Thread& thread, const ThreadEvidence& evidence) {
  std::optional<Interval> seen;
  const auto include = [&](double time) {
    seen = seen ? Interval{std::min(seen->start, time), std::max(seen->end, time)} : Interval{time, time};
  };
  const auto include_all = [&](const auto& events) {
    for (const auto& event : events) include(event.time);
  };
  include_all(thread.in_java);
  include_all(thread.in_native);
  include_all(thread.allocations);
  for (const Wait& wait : thread.waits) {
    include(wait.start);
    include(wait.end);
  }
  if (evidence.started) include(*evidence.started);
  if (seen) include_all(thread.at_safepoint);
  return seen;
}

// These wait inside the JVM, where no event shows it, and would seem to run all their lives.
bool serves_the_jvm(const Thread& thread) {
  return starts_with_any(
      thread.name, {"JFR ", "Attach Listener", "VirtualThread-unblocker", "C1 CompilerThread", "C2 CompilerThread"});
}

void complete_life(Trace& trace, std::uint32_t id, const ThreadEvidence& evidence) {
  Thread& thread = trace.threads[id];
  const bool is_main = id == trace.main_thread;
  const auto activity = activity_of(thread, evidence);
  if ((!activity && !is_main) || serves_the_jvm(thread)) {
    thread = {};
    return;
  }
  thread.life = activity.value_or(Interval{trace.program.start, trace.program.start});
  if (evidence.ended) {
    thread.life.end = *evidence.ended;
  } else if (const auto& wait = evidence.last_dumped_wait; wait && wait->start >= thread.life.end) {
    // An event is written when its wait ends, and this one never did.
    static_cast<Interval&>(thread.waits.emplace_back(*wait)) = {thread.life.end, trace.program.end};
    thread.life.end = trace.program.end;
  } else if (is_main) {
    thread.life.end = trace.program.end;
  }
  using enum profilers::Holdup::Role;
  const bool waited_for_work = evidence.was_dumped_idle || std::ranges::any_of(thread.waits, &Wait::may_be_for_work);
  thread.role = waited_for_work ? takes_work : evidence.ended ? runs_to_its_end : background;
  for (const Wait& wait : thread.waits) {
    const bool is_new = std::ranges::find(thread.locks, wait.lock) == thread.locks.end();
    if (wait.state == Wait::State::lock && is_new) thread.locks.push_back(wait.lock);
  }
}

}  // namespace

std::optional<Wait::State> state_in_native(std::string_view method) {
  using State = Wait::State;
  // clang-format off
  constexpr std::pair<std::string_view, State> kBlocking[] = {
      {"sun.nio.ch.EPoll.wait", State::poll}, {"io.netty.channel.epoll.Native.epollWait", State::poll},
      {"sun.nio.fs.LinuxWatchService.poll", State::poll}, {"sun.nio.ch.Net.poll", State::socket},
      {"sun.nio.ch.Net.accept", State::socket}, {"sun.nio.ch.Net.connect0", State::socket},
      {"sun.nio.ch.UnixDomainSockets.accept0", State::socket}, {"sun.nio.ch.SocketDispatcher.read", State::socket},
      {"sun.nio.ch.DatagramChannelImpl.receive0", State::socket}, {"java.net.Inet4AddressImpl.lookup", State::socket},
      {"java.net.Inet6AddressImpl.lookup", State::socket}, {"java.io.FileDescriptor.sync", State::file},
      {"sun.nio.ch.FileDispatcherImpl.force0", State::file}, {"sun.nio.ch.UnixFileDispatcherImpl.force0", State::file},
      {"java.nio.MappedMemoryUtils.force0", State::file}, {"java.lang.ProcessHandleImpl.waitForProcessExit0", State::child},
      {"java.net.SocketInputStream.socketRead0", State::socket}, {"java.net.PlainSocketImpl.socketAccept", State::socket},
      {"java.net.PlainSocketImpl.socketConnect", State::socket},
      {"java.lang.ref.Reference.waitForReferencePendingList", State::other}};
  // clang-format on
  for (const auto& [prefix, state] : kBlocking) {
    if (method.starts_with(prefix)) return state;
  }
  return std::nullopt;
}

bool is_file_call(std::string_view native_method) {
  return native_method.starts_with("java.io.") || native_method.starts_with("sun.nio.");
}

double cpu_used(const std::vector<CpuReading>& readings, Interval within) {
  const auto used_by = [&](double time) {
    const auto next = std::ranges::upper_bound(readings, time, {}, &CpuReading::time);
    if (next == readings.begin()) return next->cpu;
    const CpuReading& before = *std::prev(next);
    if (next == readings.end()) return before.cpu;
    return std::lerp(before.cpu, next->cpu, (time - before.time) / (next->time - before.time));
  };
  return readings.empty() ? 0 : std::max(0.0, used_by(within.end) - used_by(within.start));
}

void complete_threads(Trace& trace, const std::vector<ThreadEvidence>& evidence, double sampling_period_ns) {
  for (Thread& thread : trace.threads) make_disjoint(thread.waits);
  mount_virtual_threads(trace, evidence);
  for (Thread& thread : trace.threads) {
    for (auto* samples : {&thread.in_java, &thread.in_native, &thread.at_safepoint}) {
      std::ranges::sort(*samples, {}, &StackSample::time);
    }
    std::ranges::sort(thread.cpu, {}, &CpuReading::time);
  }
  trace.tick_ns = measure_tick(trace, sampling_period_ns);
  weigh_native_samples(trace);
  for (std::uint32_t id = 0; id < trace.threads.size(); ++id) {
    add_native_waits(trace, trace.threads[id]);
    add_stalls(trace, trace.threads[id]);
    make_disjoint(trace.threads[id].waits);
    complete_life(trace, id, evidence[id]);
  }
  place_virtual_waits(trace, evidence);
}

}  // namespace whyslow::jvm
