#include "workflows/measure/stats/sequence.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/workflows/measure/stats/simulation.h"
#include "workflows/measure/stats/summary.h"

namespace whyslow::stats::simulation {
namespace {

TEST(Looks, SpendNoMoreThanTheirErrorRate) {
  for (const double cases : {1, 3, 40, 10'000}) {
    const LookPlan plan = plan_looks(kErrorBudget / cases);
    double spent = plan.last_error_rate;
    for (const Look& look : plan.looks) spent += look.error_rate;
    for (int resumption = 1; resumption <= 1000; ++resumption)
      spent += plan_looks(kErrorBudget / cases, resumption).last_error_rate;
    EXPECT_LE(spent * cases, kErrorBudget);
    EXPECT_NEAR(spent * cases, kErrorBudget, 1e-6);
  }
  EXPECT_EQ(plan_looks(kErrorBudget).looks.front().runs, 6);
  EXPECT_EQ(plan_looks(kErrorBudget / 20).looks.front().runs, 8);
}

TEST(Simulation, APeriodicNeighbourIsNoChange) {
  for (int period = 2; period <= 12; ++period) {
    for (int phase = 0; phase < period; ++phase) {
      int run = phase;
      std::mt19937 random(100 * period + phase);
      const auto time = [&] {
        return std::normal_distribution(100.0, 3.0)(random) * (run++ % period < period / 2 ? 1.6 : 1);
      };
      const auto verdict = compare_until_clear(time, time).verdict;
      EXPECT_TRUE(verdict != Verdict::regressed && verdict != Verdict::improved) << period << ' ' << phase;
    }
  }
}

TEST(Simulation, FalseAlarmsAndMissedIntervalsStayWithinTheBudget) {
  for (const auto& [noise, name] : kNoises) {
    const Rates same = rates_of(noise, 0, 1000);
    EXPECT_LE(same.regressed + same.improved, kErrorBudget) << name;
    EXPECT_LE(same.missed_truth, kErrorBudget) << name;
    EXPECT_LE(rates_of(noise, 0.1, 500).missed_truth, kErrorBudget) << name;
  }
}

TEST(Simulation, FindsFivePercentUnderThreePercentNoise) {
  const Rates rates = rates_of(Noise::normal, 0.05, 500);
  EXPECT_GE(rates.regressed, 0.95);
  EXPECT_EQ(rates.unchanged, 0);
}

TEST(Simulation, StoppingEarlyDoesNotInflateTheEstimate) {
  for (const Noise noise : {Noise::normal, Noise::heavy_tailed, Noise::bursts}) {
    for (const double slowdown : {0.04, 0.07, 0.3})
      EXPECT_NEAR(rates_of(noise, slowdown, 400).mean_slowdown / slowdown, 1, 0.06)
          << static_cast<int>(noise) << ' ' << slowdown;
  }
}

TEST(Simulation, SettlesThirtyPercentInEightRunsEvenAmongTwentyCases) {
  for (const double cases : {1, 20}) {
    const Rates rates = rates_of(Noise::normal, 0.3, 300, kErrorBudget / cases);
    EXPECT_NEAR(rates.regressed, 1, 1e-9);
    EXPECT_NEAR(rates.settled_by_eight_runs, 1, 1e-9);
  }
}

TEST(Simulation, GivesUpEarlyOnNoiseThatTheBudgetCannotSettle) {
  std::vector<double> runs;
  for (int seed = 1; seed <= 100; ++seed) {
    Machine machine(Noise::normal, seed);
    const auto very_noisy = [&] { return std::pow(machine.run(1), 5); };
    runs.push_back(compare_until_clear(very_noisy, very_noisy).head->samples.size());
  }
  EXPECT_LE(median(runs), 40);
}

TEST(Simulation, FindsASlowModeThatBecameCommon) {
  int found = 0;
  for (int seed = 1; seed <= 100; ++seed) {
    Machine machine(Noise::normal, seed);
    const auto slow_by_chance = [&](double chance) { return machine.run(machine.chance(chance) ? 1.4 : 1); };
    const Case result = compare_until_clear([&] { return slow_by_chance(0.1); }, [&] { return slow_by_chance(0.6); });
    found += result.verdict == Verdict::regressed;
    EXPECT_NE(result.verdict, Verdict::unchanged);
  }
  EXPECT_GE(found, 90);
}

TEST(Simulation, SeldomSeesModesInOneCluster) {
  for (const int size : {6, 8, 14, 40}) {
    int seen = 0;
    for (int seed = 1; seed <= 1000; ++seed) {
      Machine machine(Noise::normal, seed);
      std::vector<double> values(size);
      std::ranges::generate(values, [&] { return machine.run(1); });
      seen += mode_boundary(values).has_value();
    }
    EXPECT_LE(seen, 10) << size;
  }
}

TEST(Modes, FarApartAreFoundThoughTheSlowOneIsWider) {
  const std::vector<double> forks{829, 866, 886, 911, 925, 1011, 3169, 3182, 3348, 3356, 3631, 3824, 4472, 4786};
  EXPECT_EQ(mode_boundary(forks), (1011 + 3169) / 2);
}

}  // namespace
}  // namespace whyslow::stats::simulation
