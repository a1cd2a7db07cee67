#include "profilers/jvm/running.h"

#include <algorithm>

#include "profilers/jvm/thread_lives.h"

namespace whyslow::jvm {
namespace {

using Samples = std::vector<WeightedSample>;

double total_weight(const Samples& samples) {
  double sum = 0;
  for (const WeightedSample& sample : samples) sum += sample.weight;
  return sum;
}

// A thread's running time has three parts:
//   - in native code, for as long as its samples there say;
//   - in Java, one tick of CPU time for each sample;
//   - the rest, which the sampler missed. Thread dumps miss nothing, so it lies where they saw the thread more often
//     than the first two parts explain. It is marked as unsampled.
class RunningTimeSplitter {
 public:
  RunningTimeSplitter(Trace& trace, const RunningTime& running) : trace_(trace), running_(running) {}

  std::vector<StackCost> split(double tick_ns) {
    const double wall_ns = running_.total.wall;
    const double native_ns = std::min(total_weight(running_.in_native), wall_ns), java_ns = wall_ns - native_ns;
    // Waits for a processor fall on all code alike. Where Java's samples show more CPU time than that would leave it,
    // native calls blocked.
    const double sampled_cpu_ns = std::min({total_weight(running_.in_java) * tick_ns, java_ns, running_.cpu});
    const double java_cpu_ns = std::max(sampled_cpu_ns, running_.cpu * java_ns / wall_ns);
    const double sampled_ns = java_cpu_ns > 0 ? java_ns * sampled_cpu_ns / java_cpu_ns : 0;

    const double blocked_ns = surely_blocked(native_ns, running_.cpu - java_cpu_ns);
    add(running_.in_native, native_ns - blocked_ns, running_.cpu - java_cpu_ns);
    for (StackCost& cost : costs_) cost.kind = is_in_file_call(cost.stack) ? StackCost::Kind::kernel : cost.kind;
    add(running_.in_native, blocked_ns, 0, StackCost::Kind::blocked);
    add(running_.in_java, sampled_ns, sampled_cpu_ns);
    add(missed_places(), java_ns - sampled_ns, java_cpu_ns - sampled_cpu_ns, StackCost::Kind::unsampled);
    for (const auto type : {&Costs::elapsed, &Costs::held, &Costs::guessed}) scale_to_total(type);
    return std::move(costs_);
  }

 private:
  // Of the time in native calls, for waits too short for two thread dumps to see.
  double surely_blocked(double native_ns, double native_cpu_ns) const {
    constexpr double kLeastPart = 0.5;  // Less may be an error in the estimated wait for a processor.
    const double blocked_ns = std::min(running_.total.wall - running_.busy, native_ns - native_cpu_ns);
    return blocked_ns > kLeastPart * native_ns ? blocked_ns : 0;
  }

  // In proportion to their weights.
  void add(const Samples& samples, double wall_ns, double cpu_ns, StackCost::Kind kind = StackCost::Kind::sampled) {
    if (wall_ns < 1) return;
    const double weights = total_weight(samples);
    if (weights <= 0) costs_.push_back({.kind = StackCost::Kind::unsampled, .costs = {wall_ns, 0, 0}, .cpu = cpu_ns});
    for (const WeightedSample& sample : samples) {
      if (sample.weight <= 0) continue;
      const double part = sample.weight / weights, wall = part * wall_ns;
      const Costs costs{wall, wall * sample.rates.elapsed, wall * sample.rates.held, wall * sample.rates.guessed};
      costs_.push_back(
          {sample.thread, sample.stack, sample.is_in_doubt ? StackCost::Kind::in_doubt : kind, costs, part * cpu_ns});
    }
  }

  bool is_in_file_call(StackId stack) const {
    return trace_.is_native(stack) && is_file_call(trace_.function_of(stack));
  }

  // Where the time lies that the sampler missed. Without a dump to tell, it is taken to be like the time that it saw.
  Samples missed_places() {
    Samples dumps = unexplained_dumps();
    for (WeightedSample& dump : dumps)
      dump.stack = is_in_file_call(dump.stack) ? cut_to_caller_of_both(dump) : cut_to_caller_of_stub(dump.stack);
    return total_weight(dumps) > 0 ? dumps : running_.in_java;
  }

  // The thread dumps, each weighted by the part of its method's dumps that the costs so far do not explain.
  Samples unexplained_dumps() const {
    Samples dumps = running_.at_safepoint;
    absl::flat_hash_map<std::string_view, double> dumped_ns, explained_ns;
    for (const WeightedSample& dump : dumps)
      dumped_ns[trace_.function_of(dump.stack)] += running_.total.wall / static_cast<double>(dumps.size());
    for (const StackCost& cost : costs_) explained_ns[trace_.function_of(cost.stack)] += cost.costs.wall;
    for (WeightedSample& dump : dumps) {
      const std::string_view method = trace_.function_of(dump.stack);
      dump.weight = std::max(0.0, 1 - explained_ns[method] / dumped_ns[method]);
    }
    return dumps;
  }

  // A dump stops a thread at the first safepoint after a stub of the JVM, which may be in a method that is called next.
  // So the stack is cut back to a near caller that the JIT's record shows to reach a stub, if there is one.
  StackId cut_to_caller_of_stub(StackId dumped) {
    constexpr int kNearCallers = 2;
    const Profile& stacks = trace_.stacks;
    if (trace_.is_native(dumped)) return dumped;
    StackId stack = dumped;
    for (int above = 0; above <= kNearCallers && stack != StackId::root; ++above) {
      const auto [parent, frame] = stacks.node(stack);
      const StringId method = stacks.frame(frame).function;
      if (trace_.compilations.leads_to_stub(stacks, method)) return above == 0 ? stack : without_line(parent, method);
      stack = parent;
    }
    return dumped;
  }

  // Between reads or writes in quick succession, a dump finds a thread only once it has reached the next one, so the
  // time may as well be the Java code's before it. The stack is cut back to what it shares with the nearest sample.
  StackId cut_to_caller_of_both(const WeightedSample& dump) {
    const std::vector<StackSample>& samples = trace_.threads[dump.thread].in_java;
    if (samples.empty()) return dump.stack;
    auto nearest = std::ranges::lower_bound(samples.begin(), samples.end() - 1, dump.time, {}, &StackSample::time);
    if (nearest != samples.begin() && dump.time - nearest[-1].time < nearest->time - dump.time) --nearest;
    return trace_.shared_part(dump.stack, nearest->stack);
  }

  // For a method in which the line of the missed time is not known.
  StackId without_line(StackId caller, StringId method) {
    return trace_.stacks.push(caller, trace_.stacks.intern(Frame{method}));
  }

  // The samples give only the proportions; the total is known more exactly.
  void scale_to_total(double Costs::*type) {
    const double mean_rate = running_.total.*type / running_.total.wall;
    double sum = 0;
    for (StackCost& cost : costs_) {
      if (cost.thread == kNoThread) cost.costs.*type = cost.costs.wall * mean_rate;
      sum += cost.costs.*type;
    }
    for (StackCost& cost : costs_)
      cost.costs.*type = sum > 0 ? cost.costs.*type * running_.total.*type / sum : cost.costs.wall * mean_rate;
  }

  Trace& trace_;
  const RunningTime& running_;
  std::vector<StackCost> costs_;
};

}  // namespace

std::vector<StackCost> split_running_time(Trace& trace, const RunningTime& running, double tick_ns) {
  return running.total.wall > 0 ? RunningTimeSplitter(trace, running).split(tick_ns) : std::vector<StackCost>();
}

double cpu_ratio(const Trace& trace, const Thread& thread, Interval within) {
  if (thread.cpu.size() < 2) return 1;
  within = {std::max(within.start, thread.cpu.front().time), std::min(within.end, thread.cpu.back().time)};
  double runnable = within.length();
  for (const Wait& wait : thread.waits)
    runnable -= std::max(0.0, std::min(wait.end, within.end) - std::max(wait.start, within.start));
  for (const Interval& pause : trace.pauses) {
    if (within.contains(pause.start) && span_at(thread.waits, pause.start) == nullptr) runnable -= pause.length();
  }
  return runnable > 0 ? std::min(1.0, cpu_used(thread.cpu, within) / runnable) : 1;
}

}  // namespace whyslow::jvm
