#include "workflows/measure/stats/shift.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>

#include "tests/workflows/measure/stats/simulation.h"
#include "workflows/measure/stats/summary.h"

namespace whyslow::stats {
namespace {

TEST(RankShift, NeedsEnoughValuesForItsErrorRate) {
  const TwoSamples four{{1, 2, 3, 4}, {11, 12, 13, 14}};
  EXPECT_DOUBLE_EQ(smallest_rank_error(4, 4), 2.0 / 70);
  EXPECT_FALSE(rank_shift({four}, 0.028));
  const Shift shift = *rank_shift({four}, 0.029);
  EXPECT_EQ(shift.estimate, 10);
  EXPECT_EQ(shift.low, 7);
  EXPECT_EQ(shift.high, 13);
}

// Under no change every assignment of ranks to sides is equally likely, so the error rate can be counted.
TEST(RankShift, ErrsJustUnderItsRateOverAllAssignments) {
  for (const double rate : {0.05, 0.01}) {
    double assignments = 0;
    double errors = 0;
    for (unsigned members = 0; members < 1U << 15; ++members) {
      if (std::popcount(members) != 7) continue;
      TwoSamples samples;
      for (int rank = 0; rank < 15; ++rank) ((members >> rank & 1) != 0 ? samples.base : samples.head).push_back(rank);
      ++assignments;
      errors += rank_shift({samples}, rate)->excludes_zero();
    }
    EXPECT_LE(errors / assignments, rate);
    EXPECT_GT(errors / assignments, rate * 0.75);
  }
}

TEST(PairedShift, ErrsJustUnderItsRateOverAllSigns) {
  double errors = 0;
  for (unsigned signs = 0; signs < 1U << 12; ++signs) {
    TwoSamples samples{std::vector<double>(12), {}};
    for (int rank = 0; rank < 12; ++rank) samples.head.push_back((signs >> rank & 1) != 0 ? rank + 1 : -rank - 1);
    errors += paired_shift(samples, 0.01)->excludes_zero();
  }
  EXPECT_LE(errors / 4096, 0.01);
  EXPECT_GT(errors / 4096, 0.009);
}

TEST(RankShift, EstimateIsTheMedianOfAllDifferences) {
  simulation::Machine machine(simulation::Noise::heavy_tailed, 1);
  for (std::size_t size = 5; size < 60; size += 3) {
    TwoSamples samples{std::vector<double>(size), std::vector<double>(size + size % 4)};
    // Rounding makes ties.
    for (auto* side : {&samples.base, &samples.head})
      std::ranges::generate(*side, [&] { return std::round(machine.run(50)); });
    std::vector<double> differences;
    for (const double from : samples.base) {
      for (const double to : samples.head) differences.push_back(to - from);
    }
    EXPECT_EQ(rank_shift({samples}, 0.05)->estimate, median(differences)) << size;
  }
}

TEST(RankShift, HandlesSamplesWhoseDifferencesWouldNotFitInMemory) {
  simulation::Machine machine(simulation::Noise::normal, 1);
  TwoSamples samples{std::vector<double>(100'000), std::vector<double>(100'000)};
  std::ranges::generate(samples.base, [&] { return machine.run(1); });
  std::ranges::generate(samples.head, [&] { return machine.run(1) + 0.25; });
  EXPECT_NEAR(rank_shift({samples}, 0.01)->estimate, 0.25, 0.001);
}

TEST(Distributions, MatchPrintedTables) {
  EXPECT_NEAR(normal_critical(0.05), 1.960, 0.001);
  EXPECT_NEAR(student_critical(0.01, 4), 4.604, 0.001);
}

}  // namespace
}  // namespace whyslow::stats
