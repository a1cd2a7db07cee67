#include "profilers/jvm/running.h"

#include <algorithm>
#include <optional>

#include "profilers/jvm/thread_lives.h"

namespace whyslow::jvm {
namespace {

// A sampler that misses nothing still falls short by up to this much on a busy machine.
constexpr double kSamplerJitter = 0.08;
// Where no stub is in sight, the sampler probably lacked a CPU, and the samples that it did take stand for this many
// more.
constexpr double kMostMissedByChance = 0.5;
// A thread stops at the first safepoint after a stub, which may be in a method that its caller calls next.
constexpr int kFramesAboveSafepoint = 2;

double total_weight(const std::vector<Clue>& clues) {
  double sum = 0;
  for (const Clue& clue : clues) sum += clue.weight;
  return sum;
}

template <typename Span>
double overlap_of(const std::vector<Span>& spans, Interval within) {
  double sum = 0;
  for (const Span& span : spans)
    sum += std::max(0.0, std::min(span.end, within.end) - std::max(span.start, within.start));
  return sum;
}

class Sharing {
 public:
  Sharing(Trace& trace, const RunningTime& running) : trace_(trace), running_(running) {}

  std::vector<Piece> share(double tick_ns) {
    const double wall = running_.total.wall;
    const double native = std::min(total_weight(running_.in_native), wall);
    const double cpu_rate = running_.cpu / (wall - add_native(native));
    const double in_java = wall - native;
    const double seen = total_weight(running_.in_java) * tick_ns / std::max(cpu_rate, 0.01);
    double missed = std::max(0.0, in_java - seen);
    if (seen > 0 && missed > 0) missed *= std::clamp(missed / in_java / kSamplerJitter - 1, 0.0, 1.0);

    add(running_.in_java, in_java - missed, Piece::Kind::sampled);
    add_by_thread_dumps(missed, in_java - missed);

    fit_to_total(&Costs::elapsed);
    fit_to_total(&Costs::held);
    for (Piece& piece : pieces_)
      piece.cpu = piece.kind == Piece::Kind::kernel_without_cpu ? 0 : piece.costs.wall * cpu_rate;
    return std::move(pieces_);
  }

 private:
  void add(const std::vector<Clue>& clues, double time, Piece::Kind kind) {
    if (time < 1) return;
    const double weights = total_weight(clues);
    if (weights <= 0) pieces_.push_back({.kind = Piece::Kind::unsampled, .costs = {time, 0, 0}});
    for (const Clue& clue : clues) {
      if (clue.weight <= 0) continue;
      const double wall = time * clue.weight / weights;
      pieces_.push_back({clue.thread, clue.stack, kind, {wall, wall * clue.rates.elapsed, wall * clue.rates.held}});
    }
  }

  // A read or write gets the time that its thread had no CPU. It may have blocked, or the machine may have been busy,
  // so it is not called a wait. Returns that time.
  double add_native(double native) {
    if (native <= 0) return 0;
    std::vector<Clue> in_files, elsewhere;
    for (const Clue& clue : running_.in_native) {
      (is_file_call(trace_.function_of(clue.stack)) ? in_files : elsewhere).push_back(clue);
    }
    const double file_time = native * total_weight(in_files) / total_weight(running_.in_native);
    const double blocked = std::clamp(running_.total.wall - running_.cpu, 0.0, 0.999 * file_time);
    add(elsewhere, elsewhere.empty() ? 0 : native - file_time, Piece::Kind::sampled);
    add(in_files, file_time - blocked, Piece::Kind::kernel);
    add(in_files, blocked, Piece::Kind::kernel_without_cpu);
    return blocked;
  }

  // Thread dumps, weighted by how much more often they show a method than the pieces so far account for.
  std::vector<Clue> seen_only_at_safepoints() {
    absl::flat_hash_map<std::string_view, double> dumped, accounted;
    const double dump_ns = running_.total.wall / total_weight(running_.at_safepoint);
    for (const Clue& clue : running_.at_safepoint) dumped[trace_.function_of(clue.stack)] += clue.weight * dump_ns;
    for (const Piece& piece : pieces_) accounted[trace_.function_of(piece.stack)] += piece.costs.wall;
    std::vector<Clue> surplus = running_.at_safepoint;
    for (Clue& clue : surplus) {
      const std::string_view function = trace_.function_of(clue.stack);
      clue.weight *= std::max(0.0, 1 - accounted[function] / dumped[function]);
    }
    return surplus;
  }

  // Between reads or writes in quick succession, a thread reaches the next one before a sample or a dump reaches it.
  // The sample is then lost, and the dump says nothing about the code before. Returns their part of the dumps.
  double take_file_calls(std::vector<Clue>& dumps) const {
    const double all = total_weight(dumps);
    if (running_.in_java.empty() || all <= 0) return 0;
    std::erase_if(dumps, [&](const Clue& clue) {
      return trace_.is_native(clue.stack) && is_file_call(trace_.function_of(clue.stack));
    });
    return 1 - total_weight(dumps) / all;
  }

  // All of it is marked as unsampled, and lies below stacks that were seen.
  void add_by_thread_dumps(double missed, double sampled) {
    if (missed <= 0) return;
    std::vector<Clue> surplus = seen_only_at_safepoints();
    const double between_calls = missed * take_file_calls(surplus);
    add(running_.in_java, between_calls, Piece::Kind::unsampled);
    missed -= between_calls;
    std::vector<Clue> in_stubs, vague;
    for (Clue clue : surplus) {
      const auto call = clue.weight > 0 ? caller_of_stub(clue.stack) : std::nullopt;
      clue.stack = call.value_or(clue.stack);
      (call ? in_stubs : vague).push_back(clue);
    }
    const double stub_weight = total_weight(in_stubs);
    const double stub_time = stub_weight > 0 ? missed * stub_weight / (stub_weight + total_weight(vague)) : 0;
    const double by_chance = std::min(missed - stub_time, kMostMissedByChance * sampled);
    add(in_stubs, stub_time, Piece::Kind::unsampled);
    add(running_.in_java, by_chance, Piece::Kind::unsampled);
    add(vague, missed - stub_time - by_chance, Piece::Kind::unsampled);
  }

  // The dumped stack, cut back to the method whose calls lead to a stub.
  std::optional<StackId> caller_of_stub(StackId dumped) {
    const Profile& stacks = trace_.stacks;
    if (trace_.is_native(dumped)) return dumped;
    StackId stack = dumped;
    for (int above = 0; above <= kFramesAboveSafepoint && stack != StackId::root; ++above) {
      if (trace_.compilations.leads_to_stub(stacks, stacks.frame(stacks.node(stack).frame).function))
        return above > 0 ? without_line(stack) : stack;
      stack = stacks.node(stack).parent;
    }
    return std::nullopt;
  }

  StackId without_line(StackId stack) {
    const StackNode node = trace_.stacks.node(stack);
    return trace_.stacks.push(node.parent, trace_.stacks.intern(Frame{trace_.stacks.frame(node.frame).function}));
  }

  // The clues give only the proportions; the total is known more exactly.
  void fit_to_total(double Costs::*cost) {
    const double mean_rate = running_.total.*cost / running_.total.wall;
    double sum = 0;
    for (Piece& piece : pieces_) {
      if (piece.thread == kNoThread) piece.costs.*cost = piece.costs.wall * mean_rate;
      sum += piece.costs.*cost;
    }
    for (Piece& piece : pieces_) {
      piece.costs.*cost = sum > 0 ? piece.costs.*cost * running_.total.*cost / sum : piece.costs.wall * mean_rate;
    }
  }

  Trace& trace_;
  const RunningTime& running_;
  std::vector<Piece> pieces_;
};

}  // namespace

std::vector<Piece> share_running_time(Trace& trace, const RunningTime& running, double tick_ns) {
  return running.total.wall > 0 ? Sharing(trace, running).share(tick_ns) : std::vector<Piece>();
}

double cpu_ratio(const Trace& trace, const Thread& thread, Interval within) {
  if (thread.cpu.size() < 2) return 1;
  within = {std::max(within.start, thread.cpu.front().time), std::min(within.end, thread.cpu.back().time)};
  double runnable = within.length() - overlap_of(thread.waits, within);
  for (const Interval& pause : trace.pauses) {
    if (within.contains(pause.start) && span_at(thread.waits, pause.start) == nullptr) runnable -= pause.length();
  }
  return runnable > 0 ? std::min(1.0, cpu_used(thread.cpu, within) / runnable) : 1;
}

}  // namespace whyslow::jvm
