#include "profilers/jvm/scope.h"

#include <utility>

#include "collectors/profile/capture.h"
#include "support/text.h"

namespace whyslow::jvm {
namespace {

constexpr std::string_view kJmhFrame = "[jmh]";  // The timed loop itself, and its blackholes.
constexpr std::string_view kLibraryModule = "[library]";
constexpr std::string_view kStubSuffix = "_jmhStub";

// Java's own stack traces hide these too.
bool is_hidden_frame(std::string_view method) {
  return contains(method, "$$Lambda") || method.starts_with("java.lang.invoke.LambdaForm$") ||
         (method.starts_with("java.lang.invoke.") && contains(method, "$Holder."));
}

bool belongs_to_jmh(std::string_view method) {
  return contains(method, "_jmhTest.") || method.starts_with("org.openjdk.jmh.runner.") ||
         method.starts_with("org.openjdk.jmh.infra.");
}

// JMH times Bench.parse in a generated method such as Bench_parse_jmhTest.parse_avgt_jmhStub.
bool is_timed_by(std::string_view stub, std::string_view method) {
  stub.remove_suffix(kStubSuffix.size());
  stub = stub.substr(0, stub.rfind('_'));
  return method.ends_with(stub.substr(std::min(stub.rfind('.'), stub.size())));
}

// Where a wait of JMH's main thread lies within an iteration.
struct IterationPlace {
  std::uint32_t loop_line = 0;  // Warm-up and measurement call the same method, from two lines.
  bool awaits_fixtures = false;
};

std::optional<IterationPlace> place_in_iteration(const Trace& trace, StackId stack) {
  for (std::string_view callee; stack != StackId::root; stack = trace.stacks.node(stack).parent) {
    const StackId caller = trace.stacks.node(stack).parent;
    if (trace.function_of(stack).ends_with(".BenchmarkHandler.runIteration") && caller != StackId::root) {
      if (callee.ends_with("Profilers")) break;
      return IterationPlace{trace.stacks.frame(trace.stacks.node(caller).frame).line,
                            callee.ends_with(".awaitWarmupReady")};
    }
    callee = trace.function_of(stack);
  }
  return std::nullopt;
}

}  // namespace

Scope::Scope(const Trace& trace, SourceFinder& sources)
    : trace_(trace), sources_(sources), is_timed_(trace.threads.size()) {
  for (std::size_t id = 0; id < trace.stacks.frame_count(); ++id) {
    const std::string_view function = trace.stacks.function(static_cast<FrameId>(id));
    is_jmh_fork_ |= function == "org.openjdk.jmh.runner.BenchmarkHandler.runIteration";
    has_sources_ = has_sources_ || (!belongs_to_jmh(function) && !sources.file_of(function).empty());
  }
  if (trace.main_thread == kNoThread) is_jmh_fork_ = false;
  if (!is_jmh_fork_) {
    windows_ = {trace.program};
    if (trace.main_thread != kNoThread) timed_threads_ = {trace.main_thread};
  } else {
    find_measurement_windows();
    for (std::uint32_t id = 0; id < trace.threads.size(); ++id) {
      const Thread& thread = trace.threads[id];
      const auto in_loop = [&](const auto& event) { return node(event.stack).zone == Zone::benchmark; };
      const bool is_worker = contains(thread.name, "-jmh-worker-") || std::ranges::any_of(thread.in_java, in_loop) ||
                             std::ranges::any_of(thread.waits, in_loop);
      // Bulk warm-up leaves the workers of other benchmarks behind.
      if (is_worker && !windows_.empty() && thread.life.end > windows_.front().start) timed_threads_.push_back(id);
    }
  }
  for (const std::uint32_t id : timed_threads_) is_timed_[id] = true;
}

// JMH's main thread waits while the workers run an iteration. The last loop that it reached is the measurement.
void Scope::find_measurement_windows() {
  std::uint32_t loop_line = 0;
  for (const Wait& wait : trace_.threads[trace_.main_thread].waits) {
    const auto place = place_in_iteration(trace_, wait.stack);
    if (!place) continue;
    if (std::exchange(loop_line, place->loop_line) != place->loop_line) windows_.clear();
    if (!place->awaits_fixtures) windows_.push_back(wait);
  }
}

bool Scope::includes(bool on_timed_thread, StackId stack) {
  const Zone zone = node(stack).zone;
  if (zone != Zone::program) return zone == Zone::timed_loop || zone == Zone::benchmark;
  // A worker outside the harness's code is idle in its pool.
  return !is_jmh_fork_ || !on_timed_thread || stack == StackId::root;
}

StackId Scope::shown(StackId stack) {
  const Node& found = node(stack);
  return found.zone == Zone::timed_loop ? push_shown({}, kJmhFrame, {}) : found.shown;
}

const Scope::Node& Scope::node(StackId stack) {
  while (nodes_.size() <= index(stack)) {
    const StackNode& next = trace_.stacks.node(static_cast<StackId>(nodes_.size()));
    const Frame& frame = trace_.stacks.frame(next.frame);
    Node& added = nodes_.emplace_back(node_below(next.parent, frame));
    added.task = nodes_[index(next.parent)].task;
    if (added.task == StringId::empty && added.shown != StackId::root &&
        shown_.frame(shown_.node(added.shown).frame).file != StringId::empty) {
      added.task = frame.function;
    }
  }
  return nodes_[index(stack)];
}

Scope::Node Scope::node_below(StackId parent, const Frame& frame) {
  const Node above = nodes_[index(parent)];
  const std::string_view function = trace_.stacks.text(frame.function);
  if (above.zone == Zone::left_out || is_hidden_frame(function)) return above;
  if (above.zone == Zone::program && function.starts_with("jdk.jfr.internal.")) return {Zone::left_out};
  if (!is_jmh_fork_ || above.zone == Zone::benchmark) return {above.zone, push_shown(above.shown, function, frame)};
  if (function.ends_with(kStubSuffix)) return {Zone::timed_loop};
  if (above.zone == Zone::timed_loop) {
    if (is_timed_by(trace_.function_of(parent), function)) return {Zone::benchmark, push_shown({}, function, frame)};
    if (!belongs_to_jmh(function) && !function.starts_with("java.")) return {Zone::left_out};  // A fixture.
    return {Zone::benchmark, push_shown(push_shown({}, kJmhFrame, {}), function, frame)};
  }
  if (above.zone == Zone::harness || belongs_to_jmh(function)) return {Zone::harness};
  return {function == kTruncatedFrame ? Zone::benchmark : Zone::program, push_shown(above.shown, function, frame)};
}

StackId Scope::push_shown(StackId parent, std::string_view function, const Frame& original) {
  Frame frame{.function = shown_.intern(function), .line = original.line};
  frame.inlined = original.inlined && parent != StackId::root;
  if (has_sources_ && !function.starts_with('[')) {
    frame.file = shown_.intern(sources_.file_of(function));
    if (frame.file == StringId::empty) frame.module = shown_.intern(kLibraryModule);
  }
  return shown_.push(parent, shown_.intern(frame));
}

}  // namespace whyslow::jvm
