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
    const double native_ns = std::min(total_weight(running_.in_native), running_.total.wall);
    const double java_ns = running_.total.wall - native_ns;
    const double needing_cpu_ns = running_.total.wall - add_native(native_ns);
    // Below 1 where the thread had to wait for a processor.
    const double cpu_share = needing_cpu_ns > 0 ? running_.cpu / needing_cpu_ns : 0;

    const double sampled_cpu_ns = total_weight(running_.in_java) * tick_ns;
    const double sampled_ns = cpu_share > 0 ? std::min(java_ns, sampled_cpu_ns / cpu_share) : 0;
    add(running_.in_java, sampled_ns, StackCost::Kind::sampled);
    add_missed(java_ns - sampled_ns);

    scale_to_total(&Costs::elapsed);
    scale_to_total(&Costs::held);
    for (StackCost& cost : costs_)
      cost.cpu = cost.kind == StackCost::Kind::kernel_without_cpu ? 0 : cost.costs.wall * cpu_share;
    return std::move(costs_);
  }

 private:
  // In proportion to their weights.
  void add(const Samples& samples, double time_ns, StackCost::Kind kind) {
    if (time_ns < 1) return;
    const double weights = total_weight(samples);
    if (weights <= 0) costs_.push_back({.kind = StackCost::Kind::unsampled, .costs = {time_ns, 0, 0}});
    for (const auto& [thread, stack, weight, rates] : samples) {
      if (weight <= 0) continue;
      const double wall = time_ns * weight / weights;
      costs_.push_back({thread, stack, kind, {wall, wall * rates.elapsed, wall * rates.held}});
    }
  }

  bool is_in_file_call(const WeightedSample& sample) const {
    return trace_.is_native(sample.stack) && is_file_call(trace_.function_of(sample.stack));
  }

  // Reads and writes get the time in which their thread had no CPU. They may have blocked, or the machine may have been
  // busy, so that time is not called a wait. Returns it.
  double add_native(double native_ns) {
    if (native_ns <= 0) return 0;
    Samples in_files, elsewhere;
    for (const WeightedSample& sample : running_.in_native)
      (is_in_file_call(sample) ? in_files : elsewhere).push_back(sample);
    const double file_ns = native_ns * total_weight(in_files) / total_weight(running_.in_native);
    const double without_cpu_ns = std::clamp(running_.total.wall - running_.cpu, 0.0, file_ns);
    add(elsewhere, native_ns - file_ns, StackCost::Kind::sampled);
    add(in_files, file_ns - without_cpu_ns, StackCost::Kind::kernel);
    add(in_files, without_cpu_ns, StackCost::Kind::kernel_without_cpu);
    return without_cpu_ns;
  }

  void add_missed(double missed_ns) {
    Samples dumps = unexplained_dumps();
    const double all_weight = total_weight(dumps);
    // Between reads or writes in quick succession, a dump finds the thread only once it has reached the next one. Such
    // a dump says that Java code ran, and the samples say which.
    if (!running_.in_java.empty()) std::erase_if(dumps, [&](const auto& dump) { return is_in_file_call(dump); });
    const double dumped_ns = all_weight > 0 ? missed_ns * total_weight(dumps) / all_weight : 0;
    for (WeightedSample& dump : dumps) dump.stack = cut_to_caller_of_stub(dump.stack);
    add(dumps, dumped_ns, StackCost::Kind::unsampled);
    add(running_.in_java, missed_ns - dumped_ns, StackCost::Kind::unsampled);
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
    Profile& stacks = trace_.stacks;
    if (trace_.is_native(dumped)) return dumped;
    StackId stack = dumped;
    for (int above = 0; above <= kNearCallers && stack != StackId::root; ++above) {
      const auto [parent, frame] = stacks.node(stack);
      const StringId method = stacks.frame(frame).function;
      // The caller's line is that of the next call, so it is dropped.
      if (trace_.compilations.leads_to_stub(stacks, method))
        return above == 0 ? stack : stacks.push(parent, stacks.intern(Frame{method}));
      stack = parent;
    }
    return dumped;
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
