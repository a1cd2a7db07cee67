// 24 cases. The benchmark edits the line below, to give one of them more work.
#include <benchmark/benchmark.h>

#include "kernels.h"

namespace {

const volatile long kPercentInOneCase = 100;

void computing(benchmark::State& state) {
  const long steps = state.range(0) * (state.range(0) == 4000 ? kPercentInOneCase : 100) / 100;
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(compute(steps));
}

void allocating(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(allocate(state.range(0)));
}

void chasing(benchmark::State& state) {
  const std::vector<std::uint32_t> cycle = make_cycle(state.range(0));
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(chase(cycle, 10'000));
}

BENCHMARK(computing)->DenseRange(1000, 8000, 1000);
BENCHMARK(allocating)->DenseRange(250, 2000, 250);
BENCHMARK(chasing)->RangeMultiplier(2)->Range(1 << 9, 1 << 16);

}  // namespace

BENCHMARK_MAIN();
