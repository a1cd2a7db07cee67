// With SLOW set it is the head: BM_spin takes 20 times as long, BM_fails fails and BM_new exists.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>

#include "spin.h"

SPINNER(make_fixture)
SPINNER(timed_work)

namespace {

bool is_head() { return std::getenv("SLOW") != nullptr; }

void spin(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) timed_work(is_head() ? 200 : 10);
}

void with_fixture(benchmark::State& state) {
  make_fixture(30'000);
  for ([[maybe_unused]] auto iteration : state) timed_work(1000);
}

void steps(benchmark::State& state, int count) {
  for ([[maybe_unused]] auto iteration : state) {
    std::uint64_t value = 1;
    for (int step = 0; step < count; ++step)
      benchmark::DoNotOptimize(value = (value ^ value >> 29) * 0x9e3779b97f4a7c15);
  }
}

void counted(benchmark::State& state) {
  steps(state, is_head() ? 20'000 : 10'000);
  state.counters["count"] = static_cast<double>(state.iterations());
}

void fails(benchmark::State& state) {
  if (is_head()) state.SkipWithError("wrong checksum");
  for ([[maybe_unused]] auto iteration : state) timed_work(10);
}

}  // namespace

int main(int count, char** words) {
  std::puts("loading the test data");
  benchmark::RegisterBenchmark("BM_spin<f(int*)[2]{}>", spin)->Arg(8)->UseRealTime();
  benchmark::RegisterBenchmark("BM_fixture", with_fixture);
  benchmark::RegisterBenchmark("BM_counted", counted);
  benchmark::RegisterBenchmark("BM_threaded", counted)->Threads(2);
  benchmark::RegisterBenchmark("BM_fails", fails);
  benchmark::RegisterBenchmark("BM_steps", steps, is_head() ? 11'000 : 10'000);
  benchmark::RegisterBenchmark("BM_twin", steps, is_head() ? 2000 : 100);
  benchmark::RegisterBenchmark("BM_twin", steps, 50'000);
  if (is_head()) benchmark::RegisterBenchmark("BM_new", spin);
  if (std::getenv("REFUSE") != nullptr && count > 1) return std::puts("usage: bench PATTERN");
  if (std::getenv("DEAF") != nullptr) count = 1;
  benchmark::Initialize(&count, words);
  if (count == 2 && std::string(words[1]) == "--own-filter")
    return benchmark::RunSpecifiedBenchmarks("spin|fails") == 0;
  if (benchmark::ReportUnrecognizedArguments(count, words)) return 1;
  benchmark::RunSpecifiedBenchmarks();
}
