#include "profilers/jvm/thread_trace.h"

#include <map>
#include <utility>

#include "collectors/formats/jfr.h"
#include "collectors/formats/jfr_stacks.h"
#include "profilers/jvm/array_clearing.h"
#include "profilers/jvm/thread_dump.h"
#include "profilers/jvm/thread_lives.h"
#include "support/text.h"
#include "support/words.h"

namespace whyslow::jvm {
namespace {

using formats::jfr::Record;

bool is_collector_thread(std::string_view name) {
  return starts_with_any(name, {"GC Thread", "G1 ", "Z", "XWorker", "XDriver", "Shenandoah"});
}

// The CPU time of a group of the JVM's threads, which come and go.
class GroupCpu {
 public:
  void add(const DumpedThread& thread, double time) { readings_[std::string(thread.system_id)][time] = thread.cpu_ns; }
  std::vector<CpuReading> sums() const {
    std::map<double, double> used;
    for (const auto& [id, readings] : readings_) {
      double before = 0;
      for (const auto& [time, cpu] : readings) used[time] += std::max(0.0, cpu - std::exchange(before, cpu));
    }
    std::vector<CpuReading> sums;
    sums.reserve(used.size());
    double sum = 0;
    for (const auto& [time, cpu] : used) sums.push_back({time, sum += cpu});
    return sums;
  }

 private:
  std::map<std::string, std::map<double, double>> readings_;
};

class TraceReader {
 public:
  explicit TraceReader(const fs::path& recording) : input_(formats::open_input(recording)) {}

  Trace read(double sampling_period_ns) {
    while (trace_.finished && !input_.at_end()) read_chunk(formats::jfr::Chunk(input_));
    trace_.stacks = std::move(reading_.profile);
    if (trace_.main_thread != kNoThread) trace_.program.start = evidence_[trace_.main_thread].started.value_or(0);
    trace_.program.end = shutdown_.value_or(trace_.program.end);
    trace_.collector_cpu = collector_cpu_.sums();
    trace_.compiler_cpu = compiler_cpu_.sums();
    std::ranges::sort(trace_.pauses, {}, &Interval::start);
    complete_threads(trace_, evidence_, sampling_period_ns);
    doubt_samples_of_clearing(trace_);
    return std::move(trace_);
  }

 private:
  void read_chunk(const formats::jfr::Chunk& chunk) {
    if (trace_.origin_ns == 0) trace_.origin_ns = chunk.start_ns();
    trace_.program.end = static_cast<double>(chunk.end_ns() - trace_.origin_ns);
    trace_.finished = chunk.finished();
    stacks_.emplace(reading_);
    thread_of_key_.clear();
    class_of_key_.clear();
    bytecode_of_stack_.clear();
    using State = Wait::State;
    chunk.read_events({
        {"jdk.ExecutionSample", [&](const Record& event) { add_sample(event); }},
        {"jdk.NativeMethodSample", [&](const Record& event) { add_stack_sample(event, &Thread::in_native, 0); }},
        {"jdk.ThreadDump", [&](const Record& event) { add_dump(event.text("result"), time_of(event)); }},
        {"jdk.JavaMonitorEnter", [&](const Record& event) { add_monitor_enter(event); }},
        {"jdk.JavaMonitorWait", [&](const Record& event) { add_monitor_wait(event); }},
        {"jdk.ThreadPark", [&](const Record& event) { add_park(event); }},
        {"jdk.ThreadSleep", [&](const Record& event) { add_sleep(event); }},
        {"jdk.SystemGC", [&](const Record& event) { add_wait(event, {.state = State::gc}); }},
        {"jdk.ZAllocationStall", [&](const Record& event) { add_wait(event, {.state = State::gc}); }},
        {"jdk.ObjectAllocationInNewTLAB", [&](const Record& event) { add_allocation(event, "tlabSize"); }},
        {"jdk.ObjectAllocationOutsideTLAB", [&](const Record& event) { add_allocation(event, "allocationSize"); }},
        {"jdk.GCPhasePause", [&](const Record& event) { trace_.pauses.push_back(interval_of(event)); }},
        {"jdk.ThreadStart", [&](const Record& event) { add_milestone(event, &ThreadEvidence::started); }},
        {"jdk.ThreadEnd", [&](const Record& event) { add_milestone(event, &ThreadEvidence::ended); }},
        {"jdk.Shutdown", [&](const Record& event) { shutdown_ = time_of(event); }},
        {"jdk.Compilation", [&](const Record& event) { add_compilation(event); }},
        {"jdk.CompilerInlining", [&](const Record& event) { add_inlining(event); }},
        {"jdk.DataLoss", [&](const Record& event) { trace_.lost_bytes += event.number("amount"); }},
    });
  }

  double time_of(const Record& event) const { return static_cast<double>(event.start_ns() - trace_.origin_ns); }
  Interval interval_of(const Record& event) const { return {time_of(event), time_of(event) + event.duration_ns()}; }
  StringId intern(std::string_view text) { return reading_.profile.intern(text); }

  std::uint32_t thread_with_id(std::uint64_t java_id, std::string_view name) {
    const auto [entry, is_new] = thread_of_id_.try_emplace(java_id, trace_.threads.size());
    if (is_new) {
      trace_.threads.push_back({.name = std::string(name)});
      evidence_.emplace_back();
      if (name == "main" && trace_.main_thread == kNoThread) trace_.main_thread = entry->second;
    }
    return entry->second;
  }

  std::uint32_t thread_in(const Record& event, std::string_view field) {
    constexpr std::uint64_t kAllVirtualThreads = UINT64_MAX;
    const auto [entry, is_new] = thread_of_key_.try_emplace(event.number(field), kNoThread);
    if (!is_new) return entry->second;
    const Record thread = event.record(field);
    if (thread.number("javaThreadId") == 0) return kNoThread;
    const bool is_virtual = thread.number("virtual") != 0;
    entry->second = thread_with_id(is_virtual ? kAllVirtualThreads : thread.number("javaThreadId"),
                                   formats::jfr::thread_name(thread));
    evidence_[entry->second].is_virtual = is_virtual;
    evidence_[entry->second].is_of_scheduler = thread.record("group").text("name") == "CarrierThreads";
    return entry->second;
  }

  StringId class_in(const Record& event, std::string_view field) {
    const auto [entry, is_new] = class_of_key_.try_emplace(event.number(field));
    if (is_new) entry->second = intern(formats::jfr::class_name(event.record(field).text("name")));
    return entry->second;
  }

  void add_stack_sample(const Record& event, std::vector<StackSample> Thread::*list, std::uint16_t bytecode) {
    const std::uint32_t thread = thread_in(event, "sampledThread");
    if (thread != kNoThread)
      (trace_.threads[thread].*list).push_back({time_of(event), stacks_->of(event), 0, bytecode});
  }

  void add_sample(const Record& event) {
    const auto [entry, is_new] = bytecode_of_stack_.try_emplace(event.number("stackTrace"));
    if (is_new) entry->second = add_sampled_site(event);
    add_stack_sample(event, &Thread::in_java, entry->second);
  }

  std::uint16_t add_sampled_site(const Record& event) {
    auto frames = event.record("stackTrace").items("frames");
    if (!frames || frames->left() == 0) return 0;
    frames->next();
    const Record innermost = frames->current();
    const std::uint64_t bytecode = innermost.number("bytecodeIndex");
    trace_.compilations.add_sampled_site(intern(formats::jfr::method_name(innermost.record("method"))), bytecode);
    return static_cast<std::uint16_t>(bytecode);
  }

  void add_milestone(const Record& event, std::optional<double> ThreadEvidence::*milestone) {
    if (const std::uint32_t thread = thread_in(event, "thread"); thread != kNoThread) {
      evidence_[thread].*milestone = time_of(event);
    }
  }

  void add_wait(const Record& event, Wait wait) {
    const std::uint32_t thread = thread_in(event, "eventThread");
    if (thread == kNoThread) return;
    static_cast<Interval&>(wait) = interval_of(event);
    wait.stack = stacks_->of(event);
    trace_.threads[thread].waits.push_back(wait);
  }

  void add_sleep(const Record& event) {
    const std::uint32_t thread = thread_in(event, "eventThread");
    if (thread == kNoThread || !evidence_[thread].is_virtual) return add_wait(event, {.state = Wait::State::sleep});
    const double due = time_of(event) + static_cast<double>(event.number("time"));
    evidence_[thread].virtual_sleeps.push_back({due, interval_of(event).end, stacks_->of(event)});
  }

  void add_monitor_enter(const Record& event) {
    add_wait(event, {.waker = thread_in(event, "previousOwner"),
                     .lock = class_in(event, "monitorClass"),
                     .state = Wait::State::lock,
                     .on_monitor = true});
  }

  void add_monitor_wait(const Record& event) {
    if (event.number("timedOut") != 0) return add_wait(event, {.state = Wait::State::sleep});
    // Thread.join waits on the thread's own monitor.
    const bool joins = reading_.profile.text(class_in(event, "monitorClass")).ends_with("Thread");
    add_wait(event,
             {.waker = thread_in(event, "notifier"), .state = joins ? Wait::State::join : Wait::State::condition});
  }

  void add_park(const Record& event) {
    const StringId blocker = class_in(event, "parkedClass");
    if (formats::is_java_lock(reading_.profile.text(blocker))) {
      return add_wait(event, {.lock = blocker, .state = Wait::State::lock});
    }
    const auto timeout = static_cast<std::int64_t>(event.number("timeout"));
    const bool timed_out = timeout > 0 && event.duration_ns() >= 0.99 * static_cast<double>(timeout);
    add_wait(event, {.state = timed_out ? Wait::State::sleep : Wait::State::condition});
  }

  void add_allocation(const Record& event, std::string_view weight) {
    const std::uint32_t thread = thread_in(event, "eventThread");
    const auto size = static_cast<double>(event.number("allocationSize"));
    if (thread == kNoThread || size == 0) return;
    const auto bytes = static_cast<double>(event.number(weight));
    constexpr double kLongestShortArray = 64;  // HotSpot's InitArrayShortSize, up to which a few stores clear it.
    const bool is_cleared_inline = weight == "tlabSize" && size > kLongestShortArray &&
                                   reading_.profile.text(class_in(event, "objectClass")).starts_with('[');
    trace_.threads[thread].allocations.push_back(
        {time_of(event), bytes, static_cast<float>(bytes / size), stacks_->of(event), is_cleared_inline});
  }

  void add_compilation(const Record& event) {
    if (event.number("succeded") + event.number("succeeded") == 0) return;  // The JDK spells it the first way.
    trace_.compilations.add_compilation(event.number("compileId"),
                                        intern(formats::jfr::method_name(event.record("method"))),
                                        event.number("compileLevel"));
  }

  void add_inlining(const Record& event) {
    const Record callee = event.record("callee");
    trace_.compilations.add_call(intern(formats::jfr::method_name(event.record("caller"))),
                                 intern(formats::jfr::class_name(callee.text("type")) + "." + callee.text("name")),
                                 {event.number("compileId"), event.number("succeeded") != 0,
                                  intern(event.text("message")), event.number("bci")});
  }

  void add_dump(const std::string& text, double time) {
    for (const DumpedThread& dumped : parse_thread_dump(text)) {
      if (contains(dumped.name, " CompilerThread")) {
        compiler_cpu_.add(dumped, time);
      } else if (dumped.java_id == 0) {
        if (is_collector_thread(dumped.name)) collector_cpu_.add(dumped, time);
      } else if (!dumped.frames.empty()) {
        add_dumped_thread(dumped, time);
      }
    }
  }

  void add_dumped_thread(const DumpedThread& dumped, double time) {
    const std::uint32_t id = thread_with_id(dumped.java_id, dumped.name);
    trace_.threads[id].cpu.push_back({time, dumped.cpu_ns});
    const StackId stack = dumped_stack(dumped, reading_.profile);
    const std::string_view innermost = reading_.profile.function(reading_.profile.node(stack).frame);
    Wait wait{{time, time}, stack};
    if (dumped.state == "BLOCKED" || formats::is_java_lock(dumped.waits_on)) {
      wait.state = Wait::State::lock;
      wait.lock = intern(dumped.waits_on);
      wait.on_monitor = dumped.state == "BLOCKED";
    } else if (dumped.state.ends_with("WAITING")) {
      wait.state = innermost.starts_with("java.lang.Thread.sleep") ? Wait::State::sleep : Wait::State::condition;
    } else if (const auto state = state_in_native(innermost)) {
      wait.state = *state;
    } else {
      return trace_.threads[id].at_safepoint.push_back({time, stack});
    }
    evidence_[id].was_dumped_idle |= wait.may_be_for_work();
    std::optional<Wait>& last = evidence_[id].last_dumped_wait;
    if (!last || last->start < time) last = wait;
  }

  formats::Input input_;
  formats::ReadOptions options_;
  formats::Reading reading_{input_, options_};
  Trace trace_;
  std::vector<ThreadEvidence> evidence_;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> thread_of_id_;
  GroupCpu collector_cpu_;
  GroupCpu compiler_cpu_;
  std::optional<double> shutdown_;
  // By the keys of the current chunk.
  std::optional<formats::jfr::Stacks> stacks_;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> thread_of_key_;
  absl::flat_hash_map<std::uint64_t, StringId> class_of_key_;
  absl::flat_hash_map<std::uint64_t, std::uint16_t> bytecode_of_stack_;
};

}  // namespace

StackId Trace::shared_part(StackId one, StackId other) {
  const std::vector<FrameId> ones = stacks.frames_of(one), others = stacks.frames_of(other);
  StackId shared = StackId::root;
  for (std::size_t at = 0; at < std::min(ones.size(), others.size()); ++at) {
    const Frame own = stacks.frame(ones[at]), rival = stacks.frame(others[at]);
    if (own.function != rival.function) break;
    if (own.line != rival.line) return stacks.push(shared, stacks.intern(Frame{own.function}));
    shared = stacks.push(shared, ones[at]);
  }
  return shared;
}

Trace read_trace(const fs::path& recording, double sampling_period_ns) {
  return TraceReader(recording).read(sampling_period_ns);
}

}  // namespace whyslow::jvm
