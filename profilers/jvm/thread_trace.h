#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/profile/profile.h"
#include "profilers/jvm/compilations.h"
#include "profilers/wall/holdup.h"
#include "support/files.h"

// What the threads of one JVM did, and when. Times are nanoseconds since the recording began.
namespace whyslow::jvm {

struct Interval {
  double start = 0;
  double end = 0;
  double length() const { return end - start; }
  bool contains(double time) const { return start <= time && time < end; }
};

// The one of sorted, disjoint intervals that contains the time, or null.
template <typename Span>
const Span* span_at(const std::vector<Span>& spans, double time) {
  const auto next = std::upper_bound(spans.begin(), spans.end(), time,
                                     [](double wanted, const Span& span) { return wanted < span.start; });
  return next != spans.begin() && std::prev(next)->contains(time) ? &*std::prev(next) : nullptr;
}

// A thread was seen running with this stack.
struct StackSample {
  double time = 0;
  StackId stack{};
  float weight = 0;            // Of a sample in native code: the time that it stands for.
  std::uint16_t bytecode = 0;  // Its index in the innermost method.
  bool is_in_doubt = false;    // It was in something that the stack calls.
};

// A thread's CPU time so far.
struct CpuReading {
  double time = 0;
  double cpu = 0;
};

inline constexpr std::uint32_t kNoThread = UINT32_MAX;

struct Wait : Interval {
  enum class State : std::uint8_t { sleep, lock, condition, join, socket, poll, child, file, gc, other };
  StackId stack{};
  std::uint32_t waker = kNoThread;  // Or the lock's previous owner.
  StringId lock{};                  // Its class.
  State state = State::other;
  bool on_monitor = false;

  bool depends_on_thread() const { return state == State::lock || state == State::condition || state == State::join; }
  bool may_be_for_work() const { return depends_on_thread() || state == State::socket || state == State::poll; }
};

constexpr std::string_view name_of(Wait::State state) {
  return std::array{
      "sleep", "lock", "condition", "join", "socket", "poll", "child", "file", "gc", "other"}[index(state)];
}

// Stands for all that the thread allocated since the one before.
struct Allocation {
  double time = 0;
  double bytes = 0;
  float objects = 0;
  StackId stack{};
  bool is_cleared_inline = false;  // A long array, which compiled code fills with zeros.
};

// Lists are in order of time. A thread runs whenever it lives and does not wait.
struct Thread {
  std::string name;
  Interval life;
  std::vector<StackSample> in_java;  // By the sampler, which is exact but misses the JVM's own code.
  std::vector<StackSample> in_native;
  std::vector<StackSample> at_safepoint;  // By thread dumps, which miss nothing but are late.
  std::vector<Wait> waits;
  std::vector<Allocation> allocations;
  std::vector<CpuReading> cpu;
  std::vector<StringId> locks;  // That it ever waited for.
  profilers::Holdup::Role role = profilers::Holdup::Role::takes_work;

  bool in_background() const { return role == profilers::Holdup::Role::background; }
};

// Nanoseconds of the sample types wall, elapsed and held.
struct Costs {
  double wall = 0;
  double elapsed = 0;
  double held = 0;
  double guessed = 0;  // The part of `elapsed` that may be another thread's.
};

struct ClientWait : Interval {
  double share = 0;  // Of the client's time.
};

struct Trace {
  Profile stacks;  // Without samples.
  std::vector<Thread> threads;
  std::uint32_t main_thread = kNoThread;
  Interval program;            // From the end of the JVM's start-up to the beginning of its shutdown.
  std::int64_t origin_ns = 0;  // Since 1970.
  std::optional<std::vector<ClientWait>> client_waits;  // Of a server: only then does it hold the benchmark up.
  std::vector<Interval> pauses;
  std::vector<CpuReading> collector_cpu;
  std::vector<CpuReading> compiler_cpu;
  // The whole run's CPU time, and the time that other processes kept it from a processor. Empty where unknown.
  std::vector<CpuReading> busy;
  Compilations compilations;
  double tick_ns = 0;  // The sampler's real period.
  bool finished = true;
  double lost_bytes = 0;

  // Whether the innermost method is native, which has no lines.
  bool is_native(StackId stack) const { return stacks.frame(stacks.node(stack).frame).line == 0; }
  std::string_view function_of(StackId stack) const {
    return stack == StackId::root ? "" : stacks.function(stacks.node(stack).frame);
  }
  // The outer frames that two stacks have in common. The last has no line where they differ in it.
  StackId shared_part(StackId one, StackId other);
};

// Throws Failure for a damaged recording.
Trace read_trace(const fs::path& recording, double sampling_period_ns);

}  // namespace whyslow::jvm
