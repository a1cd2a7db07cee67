#include "flamegraph/noise.h"

#include <gmock/gmock.h>

#include <random>

#include "collectors/profile/capture.h"
#include "tests/flamegraph/profiles.h"

namespace whyslow::flamegraph {
namespace {

constexpr int kFunctions = 20;

struct Pooled {
  Noise noise;
  std::vector<double> costs = std::vector<double>(kFunctions);
};

// Four sampled runs, each a few percent fast or slow as a whole. The last function costs `factor` times as much.
Pooled simulate_runs(std::mt19937& random, double factor) {
  constexpr int kRuns = 4;
  Pooled pooled;
  Profile profile({sample_type::cpu});
  for (int run = 0; run < kRuns; ++run) {
    const double luck = std::normal_distribution(1.0, 0.03)(random);
    for (int function = 0; function < kFunctions; ++function) {
      const double mean = luck * 10 * (function + 1) * (function + 1 == kFunctions ? factor : 1);
      const double cost = 1e6 * std::poisson_distribution(mean)(random) / kRuns;
      profile.add(
          {stack_of(profile, std::to_string(function)), profile.with_label({}, label::run, std::to_string(run))}, 0,
          cost);
      pooled.costs[function] += cost;
    }
  }
  pooled.noise = noise_of({&profile}, 0);
  return pooled;
}

TEST(Noise, ChanceStaysGreyAndARealChangeDoesNot) {
  constexpr int kTrials = 100;
  std::mt19937 random(1);
  int false_colors = 0;
  int found = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const Pooled base = simulate_runs(random, 1);
    const Pooled head = simulate_runs(random, 1.4);
    for (int function = 0; function < kFunctions; ++function) {
      (function + 1 == kFunctions ? found : false_colors) +=
          stands_out(base.costs[function], base.noise, head.costs[function], head.noise) ? 1 : 0;
    }
  }
  EXPECT_GE(found, 0.95 * kTrials);
  EXPECT_LE(false_colors, 0.01 * kTrials * kFunctions);
}

TEST(Noise, OneRunHasTheErrorOfItsSampleCount) {
  Profile profile({sample_type::cpu});
  profile.add({stack_of(profile, "f")}, 0, 100e6);
  const Noise few = noise_of({.profile = &profile, .samples = 25}, 0);
  const Noise many = noise_of({.profile = &profile, .samples = 10'000}, 0);
  EXPECT_FALSE(stands_out(100e6, few, 120e6, few));
  EXPECT_TRUE(stands_out(100e6, many, 120e6, many));
}

}  // namespace
}  // namespace whyslow::flamegraph
