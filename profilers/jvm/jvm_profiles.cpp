#include "profilers/jvm/jvm_profiles.h"

#include <cmath>
#include <map>

#include "profilers/jvm/capture_writer.h"
#include "profilers/jvm/hot_code.h"
#include "profilers/jvm/instant.h"
#include "profilers/jvm/thread_lives.h"
#include "support/interrupt.h"

namespace whyslow::jvm {
namespace {

// The trace is looked at in steps: as fine as this, unless it is long or has many threads.
constexpr double kShortestStepNs = 20e3;
constexpr double kMostSteps = 100e3;
constexpr double kMostThreadSteps = 30e6;
constexpr double kBriefLifeNs = 50e6;
constexpr double kThreadsSampledEachTick = 5;  // A constant of HotSpot.
constexpr double kTimelineSteps = 500;
constexpr std::size_t kTimelineThreads = 64;

void add_to(Costs& sum, const Costs& costs, double factor) {
  sum.wall += costs.wall * factor;
  sum.elapsed += costs.elapsed * factor;
  sum.held += costs.held * factor;
  sum.guessed += costs.guessed * factor;
}

class ProfilesBuilder {
 public:
  ProfilesBuilder(Trace& trace, SourceFinder& sources, const PhaseAt& phase_at)
      : trace_(trace), phase_at_(phase_at), scope_(trace, sources), instant_(trace, scope_), writer_(trace, scope_) {
    for (const Interval& window : scope_.windows()) measured_ns_ += window.length();
    if (measured_ns_ > 0) extent_ = {scope_.windows().front().start, scope_.windows().back().end};
    for (const Thread& thread : trace.threads) cpu_ratios_.push_back(cpu_ratio(trace, thread, extent_));
  }

  JvmProfiles build() {
    const double steps = std::min(kMostSteps, kMostThreadSteps / static_cast<double>(trace_.threads.size() + 1));
    for (const Interval& window : scope_.windows())
      step_through(window, std::max(kShortestStepNs, measured_ns_ / steps));
    for (std::uint32_t thread = 0; thread < trace_.threads.size(); ++thread) add_events_of(thread);
    for (const auto& [name, phase] : phases_) write_phase(name, phase);
    write_timeline();
    JvmProfiles profiles{writer_.finish(), decisions_in(trace_, sampled_cpu_), scope_.is_jmh_fork()};
    for (auto& [kind, capture] : profiles.captures) capture.quality = quality_[index(kind)];
    const Profile& wall = profiles.captures.at(ProfileKind::wall).profile;
    profiles.elapsed_ns = wall.total(wall.find_type(sample_type::elapsed.name).value_or(0));
    return profiles;
  }

 private:
  struct Phase {
    std::map<std::uint32_t, RunningTime> running;  // By thread; those with brief lives are together.
    std::map<std::pair<std::uint32_t, const Wait*>, Costs> waiting;
    std::map<std::pair<std::uint32_t, StackId>, double> allocated;
    Costs paused;
    double pause_ns = 0;
    double collector_cpu = 0;
    double compiler_cpu = 0;
    double unexplained = 0;
  };

  RunningTime& running_of(Phase& phase, std::uint32_t thread) const {
    return phase.running[trace_.threads[thread].life.length() < kBriefLifeNs ? kNoThread : thread];
  }

  void step_through(const Interval& window, double longest_step) {
    constexpr double kGoldenRatio = 0.6180339887;  // Spreads the instants, so that no rhythm of the program meets them.
    const auto steps = static_cast<std::size_t>(std::max(0.0, std::ceil(window.length() / longest_step)));
    const double length = window.length() / static_cast<double>(steps);
    for (std::size_t number = 0; number < steps; ++number) {
      throw_if_interrupted();
      const double start = window.start + static_cast<double>(number) * length;
      add_step({start, start + length}, start + length * std::fmod(static_cast<double>(number) * kGoldenRatio, 1));
    }
  }

  void add_step(Interval step, double time) {
    instant_.move_to(time);
    if (!instant_.in_benchmark()) return;
    Phase& phase = phases_[phase_at_(time)];
    const bool is_paused = span_at(trace_.pauses, time) != nullptr;
    phase.pause_ns += is_paused ? step.length() : 0;
    phase.collector_cpu += cpu_used(trace_.collector_cpu, step);
    phase.compiler_cpu += cpu_used(trace_.compiler_cpu, step);
    phase.unexplained += instant_.is_unexplained() ? step.length() : 0;
    const double busy = trace_.busy.empty() ? step.length() : cpu_used(trace_.busy, step);
    for (std::uint32_t thread = 0; thread < trace_.threads.size(); ++thread) {
      if (!instant_.is_alive(thread) || (scope_.is_jmh_fork() && thread == trace_.main_thread)) continue;
      const Costs rates = instant_.rates_of(thread);
      if (const Wait* wait = instant_.wait_of(thread)) {
        add_to(phase.waiting[{thread, wait}], rates, step.length());
      } else if (is_paused) {
        add_to(phase.paused, rates, step.length());
      } else {
        RunningTime& running = running_of(phase, thread);
        add_to(running.total, rates, step.length());
        running.cpu += step.length() * cpu_ratios_[thread];
        running.busy += busy;
        running_cpu_ += step.length() * cpu_ratios_[thread];
      }
    }
  }

  void count(ProfileKind kind, std::uint32_t thread, StackId stack) {
    if (!scope_.includes(thread, stack)) return;
    ++quality_[index(kind)].samples;
    while (stack != StackId::root && trace_.stacks.node(stack).parent != StackId::root)
      stack = trace_.stacks.node(stack).parent;
    if (trace_.function_of(stack) == kTruncatedFrame) ++quality_[index(kind)].cut_stacks;
  }

  bool add_sample(std::vector<WeightedSample> RunningTime::*list, std::uint32_t thread, const StackSample& sample,
                  double weight) {
    if (span_at(scope_.windows(), sample.time) == nullptr) return false;
    instant_.move_to(sample.time);
    const Costs rates = instant_.rates_of(thread);
    if (!instant_.in_benchmark()) return false;
    (running_of(phases_[phase_at_(sample.time)], thread).*list)
        .push_back({thread, sample.stack, weight, rates, sample.time, sample.is_in_doubt});
    return true;
  }

  void add_events_of(std::uint32_t id) {
    const Thread& thread = trace_.threads[id];
    const auto count_sample = [&](StackId stack) {
      for (const ProfileKind kind : {ProfileKind::cpu, ProfileKind::wall}) count(kind, id, stack);
    };
    for (const StackSample& seen : thread.in_java) {
      if (add_sample(&RunningTime::in_java, id, seen, 1)) count_sample(seen.stack);
    }
    for (const StackSample& seen : thread.in_native) {
      if (add_sample(&RunningTime::in_native, id, seen, seen.weight)) count_sample(seen.stack);
    }
    for (const StackSample& seen : thread.at_safepoint) add_sample(&RunningTime::at_safepoint, id, seen, 1);
    for (const Allocation& allocation : thread.allocations) add_allocation(id, allocation);
    for (const Wait& wait : thread.waits) {
      const double waited = wait.state == Wait::State::lock ? measured_part_of(wait) : 0;
      if (waited == 0) continue;
      writer_.add_lock_wait({id, wait.stack, phase_at_(wait.start)}, wait, waited);
      count(ProfileKind::lock, id, wait.stack);
    }
  }

  void add_allocation(std::uint32_t thread, const Allocation& allocation) {
    if (span_at(scope_.windows(), allocation.time) == nullptr) return;
    const std::string_view phase = phase_at_(allocation.time);
    writer_.add_allocation({thread, allocation.stack, phase}, allocation);
    count(ProfileKind::alloc, thread, allocation.stack);
    phases_[phase].allocated[{thread, allocation.stack}] += allocation.bytes;
  }

  double measured_part_of(const Interval& wait) const {
    double sum = 0;
    for (auto window = std::ranges::upper_bound(scope_.windows(), wait.start, {}, &Interval::end);
         window != scope_.windows().end() && window->start < wait.end; ++window) {
      sum += std::min(wait.end, window->end) - std::max(wait.start, window->start);
    }
    return sum;
  }

  void write_phase(std::string_view name, const Phase& phase) {
    const double tick_ns = trace_.tick_ns * std::max(1.0, running_cpu_ / measured_ns_ / kThreadsSampledEachTick);
    for (const auto& [thread, running] : phase.running) {
      for (const StackCost& cost : split_running_time(trace_, running, tick_ns)) {
        writer_.add_running(cost, name);
        if (cost.thread != kNoThread && !scope_.includes(cost.thread, cost.stack)) continue;
        (cost.kind == StackCost::Kind::unsampled ? unsampled_cpu_ : sampled_cpu_[cost.stack]) += cost.cpu;
      }
    }
    for (const auto& [key, costs] : phase.waiting)
      writer_.add_waiting({key.first, key.second->stack, name}, *key.second, costs);
    writer_.add_running({.kind = StackCost::Kind::unsampled, .costs = {phase.unexplained, phase.unexplained}}, name);
    writer_.add_compiling(name, phase.compiler_cpu);
    write_collections(name, phase);
    for (const ProfileKind kind : {ProfileKind::cpu, ProfileKind::wall}) {
      quality_[index(kind)].lost_samples = static_cast<std::uint64_t>(unsampled_cpu_ / tick_ns);
    }
  }

  // Any thread's garbage stops them all, so the collector's time is shared by bytes allocated.
  void write_collections(std::string_view name, const Phase& phase) {
    const double cpu = std::max(phase.collector_cpu, phase.pause_ns);  // The serial collector has no thread of its own.
    double all_bytes = 0;
    for (const auto& [place, bytes] : phase.allocated) all_bytes += bytes;
    if (phase.pause_ns == 0 || all_bytes == 0) return writer_.add_collection({.phase = name}, phase.paused, cpu);
    for (const auto& [place, bytes] : phase.allocated) {
      Costs costs;
      add_to(costs, phase.paused, bytes / all_bytes);
      writer_.add_collection({place.first, place.second, name}, costs, cpu * bytes / all_bytes);
    }
  }

  void write_timeline() {
    std::vector<std::uint32_t> shown(trace_.threads.size());
    for (std::uint32_t id = 0; id < shown.size(); ++id) shown[id] = id;
    std::ranges::stable_sort(shown, std::greater(),
                             [&](std::uint32_t id) { return trace_.threads[id].in_java.size(); });
    shown.resize(std::min(shown.size(), kTimelineThreads));
    const double step = extent_.length() / kTimelineSteps;
    for (const std::uint32_t id : shown) {
      const Thread& thread = trace_.threads[id];
      for (int number = 0; number < kTimelineSteps; ++number) {
        const double time = extent_.start + (number + 0.5) * step;
        if (!thread.life.contains(time) || span_at(scope_.windows(), time) == nullptr) continue;
        const Wait* wait = span_at(thread.waits, time);
        const auto next = std::ranges::lower_bound(thread.in_java, time, {}, &StackSample::time);
        const bool is_sampled = next != thread.in_java.end() && next->time - time < step + 2 * trace_.tick_ns;
        const StackId stack = wait != nullptr ? wait->stack : is_sampled ? next->stack : StackId::root;
        writer_.add_span({id, stack, phase_at_(time)}, wait, {number * step, (number + 1) * step});
      }
    }
  }

  Trace& trace_;
  const PhaseAt& phase_at_;
  Scope scope_;
  Instant instant_;
  CaptureWriter writer_;
  double measured_ns_ = 0;
  Interval extent_;
  std::vector<double> cpu_ratios_;
  std::map<std::string_view, Phase> phases_;
  double running_cpu_ = 0;
  double unsampled_cpu_ = 0;
  absl::flat_hash_map<StackId, double> sampled_cpu_;
  std::array<CaptureQuality, kProfileKinds.size()> quality_;
};

}  // namespace

JvmProfiles profiles_of(Trace trace, SourceFinder& sources, const PhaseAt& phase_at) {
  return ProfilesBuilder(trace, sources, phase_at).build();
}

}  // namespace whyslow::jvm
