#include "workflows/measure/together.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "profilers/launch/capacity.h"

namespace whyslow {
namespace {

// About three times the noise of one memory-bound run on a busy machine. Larger changes are soon clear in turn.
constexpr double kLargestRatio = 1.35;

// Sides that share the caches, with each other and with neighbours, are slower alike by up to this much.
constexpr double kLargestSlowdown = 2;

bool are_close(double left, double right, double ratio = kLargestRatio) {
  return std::abs(left - right) <= (ratio - 1) * std::min(std::abs(left), std::abs(right));
}

// The tracing of a warm-up stops the clock's time but hardly adds CPU time.
double value_alone(const harness::Score& score) {
  return score.by_cpu_time.value_or(score.without_waits.value_or(score.value));
}

bool writes_only_its_own(const launch::Footprint& footprint, const fs::path& root) {
  return std::ranges::none_of(footprint.files, [&](const auto& file) {
    return file.second.written && (root.empty() || !is_inside(file.first, root));
  });
}

// Waits cannot be taken out of the latency of one item, or of another time that the program took by itself.
bool can_be_scored_together(const harness::ScoredRun& run) {
  constexpr double kShortestNs = 10e6;  // A few time slices; shorter runs would take turns anyway.
  if (run.status != Status::ok || run.scores.empty() || !run.scores.front().by_cpu_time) return false;
  return run.outcome.activity.threads == 1 && run.outcome.usage.user_ns + run.outcome.usage.system_ns >= kShortestNs &&
         std::ranges::all_of(run.scores, [](const harness::Score& score) {
           return score.status == Status::ok && (score.without_waits || !time_per_operation(score.value, score.unit));
         });
}

}  // namespace

bool may_run_together(const Workload& workload, const Round& warm_up, const std::deque<launch::Footprint>& footprints) {
  constexpr double kLargestMemoryShare = 0.5;
  const Benchmark& benchmark = workload.benchmark;
  if (warm_up.runs.size() != workload.runners.size() || !benchmark.setup.empty() || !benchmark.cleanup.empty())
    return false;
  double memory_bytes = 0;
  for (const auto& [side, run] : warm_up.runs) {
    if (!can_be_scored_together(run) || !footprints[side].is_complete ||
        !writes_only_its_own(footprints[side], workload.runners[side]->side().root) ||
        !are_close(value_alone(run.scores.front()), value_alone(warm_up.runs.front().scored.scores.front()))) {
      return false;
    }
    memory_bytes += run.outcome.usage.peak_memory_bytes;
  }
  return memory_bytes < kLargestMemoryShare * launch::available_memory_bytes();
}

Round run_together(const Workload& workload, std::span<const std::size_t> sides) {
  // The kernel has just chosen this processor as a good place for whyslow to run.
  const RunConditions conditions{.processor = sched_getcpu(), .sides_at_once = static_cast<int>(sides.size())};
  std::vector<std::future<harness::ScoredRun>> running;
  for (const std::size_t side : sides)
    running.push_back(std::async(std::launch::async, [&, side] { return workload.runners[side]->score(conditions); }));
  Round round;
  for (std::size_t turn = 0; turn < sides.size(); ++turn) round.runs.push_back({sides[turn], running[turn].get()});
  return round;
}

bool agrees_with_warm_up(const Round& together, const Round& warm_up) {
  return std::ranges::all_of(together.runs, [&](const Round::Run& run) {
    const auto alone = std::ranges::find(warm_up.runs, run.side, &Round::Run::side);
    return std::ranges::equal(run.scored.scores, alone->scored.scores, [](const auto& now, const auto& before) {
      const double own = now.without_waits.value_or(now.value);
      if (!are_close(own, value_alone(before), kLargestSlowdown)) return false;
      return !now.by_cpu_time || (are_close(own, *now.by_cpu_time) && own * kLargestRatio >= value_alone(before));
    });
  });
}

}  // namespace whyslow
