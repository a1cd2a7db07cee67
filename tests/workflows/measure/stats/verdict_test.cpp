#include "workflows/measure/stats/verdict.h"

#include <gmock/gmock.h>

#include "workflows/measure/stats/summary.h"

namespace whyslow::stats {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Evenly spread over 1% around the centre.
std::vector<double> around(double centre, int count) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = centre * (0.995 + 0.01 * i / (count - 1));
  return values;
}

std::vector<double> mixture(int fast, int slow, double scale = 1) {
  std::vector<double> values = around(100 * scale, fast);
  for (const double value : around(140 * scale, slow)) values.push_back(value);
  return values;
}

TEST(Verdict, PositiveIsBetterInEitherDirection) {
  const Case time = judge(around(100, 8), around(136, 8), Better::lower, {});
  EXPECT_EQ(time.verdict, Verdict::regressed);
  EXPECT_NEAR(*time.improvement, -0.36, 0.001);
  EXPECT_TRUE(time.trips_gate);
  const Case rate = judge(around(100, 8), around(136, 8), Better::higher, {});
  EXPECT_EQ(rate.verdict, Verdict::improved);
  EXPECT_NEAR(*rate.improvement, 0.36, 0.001);
  EXPECT_FALSE(rate.trips_gate);
}

TEST(Verdict, FollowsTheThreshold) {
  EXPECT_EQ(judge(around(100, 8), around(101, 8), Better::lower, {}).verdict, Verdict::unchanged);
  EXPECT_EQ(judge(around(100, 8), around(101.9, 8), Better::lower, {}).verdict, Verdict::inconclusive);
  const Case barely = judge(around(100, 8), around(102.2, 8), Better::lower, {});
  EXPECT_EQ(barely.verdict, Verdict::regressed);
  EXPECT_FALSE(barely.trips_gate);
}

TEST(Verdict, OneValueGivesNoInterval) {
  const Case single = judge(std::vector{100.0}, std::vector{200.0}, Better::lower, {});
  EXPECT_EQ(single.verdict, Verdict::inconclusive);
  EXPECT_NEAR(*single.improvement, -1, 1e-9);
  EXPECT_FALSE(single.interval);
  EXPECT_THAT(single.notes, Contains(HasSubstr("no interval")));
}

TEST(Verdict, ThreeValuesThatMayShareALuckyModeNeedALargeChange) {
  EXPECT_EQ(judge(around(100, 3), around(140, 3), Better::lower, {}).verdict, Verdict::inconclusive);
  EXPECT_EQ(judge(around(100, 3), around(200, 3), Better::lower, {}).verdict, Verdict::regressed);
  EXPECT_EQ(judge(around(100, 4), around(110, 4), Better::lower, {}).verdict, Verdict::regressed);
}

TEST(Verdict, RepetitionsInOneProcessNeverTripTheGate) {
  Case compared{.base = SideScores{.samples = around(100, 8), .within_process = true},
                .head = SideScores{.samples = around(200, 8), .within_process = true}};
  judge(compared, {});
  EXPECT_FALSE(compared.trips_gate);
  EXPECT_THAT(compared.notes, Contains(HasSubstr("inside one process")));
}

TEST(Verdict, OnlyAHeadThatFailsWhereTheBaseRanTripsTheGate) {
  for (const auto& [base, head, verdict, trips] : {std::tuple{Status::ok, Status::crashed, Verdict::failed, true},
                                                   {Status::crashed, Status::ok, Verdict::failed, false},
                                                   {Status::timeout, Status::timeout, Verdict::failed, false},
                                                   {Status::ok, Status::missing, Verdict::inconclusive, false}}) {
    Case compared{.base = SideScores{.status = base, .samples = {1}},
                  .head = SideScores{.status = head, .samples = {1}}};
    judge(compared, {});
    EXPECT_EQ(compared.verdict, verdict);
    EXPECT_EQ(compared.trips_gate, trips);
  }
}

TEST(Verdict, MetricsMayBeZero) {
  const std::vector<double> zeros(8);
  EXPECT_EQ(judge(zeros, zeros, Better::lower, {}).verdict, Verdict::unchanged);
  EXPECT_EQ(judge(zeros, around(5, 8), Better::lower, {}).verdict, Verdict::regressed);
  EXPECT_NEAR(*judge(around(5, 8), zeros, Better::lower, {}).improvement, 1, 0.01);
}

TEST(Summary, OutliersAreShownAndKept) {
  SideScores side{.samples = {100, 101, 99, 250, 100.5, 99.5, 100, 101}};
  summarize(side);
  EXPECT_THAT(side.outliers, ElementsAre(3));
  EXPECT_EQ(side.samples.size(), 8U);
  EXPECT_EQ(side.modes.size(), 1U);
}

TEST(Modes, AreFoundWithTheirShares) {
  SideScores side{.samples = mixture(12, 3)};
  summarize(side);
  ASSERT_EQ(side.modes.size(), 2U);
  EXPECT_NEAR(side.modes[1].median, 140, 0.1);
  EXPECT_DOUBLE_EQ(side.modes[1].share, 0.2);
  EXPECT_TRUE(side.outliers.empty());
}

TEST(Modes, AMedianThatFlipsIsNoRegression) {
  const Case flipped = judge(mixture(12, 8), mixture(8, 12), Better::lower, {});
  EXPECT_GT(flipped.head->median, 1.3 * flipped.base->median);
  EXPECT_EQ(flipped.verdict, Verdict::inconclusive);
  EXPECT_THAT(flipped.notes, Contains(HasSubstr("no evidence that their mix changed")));
}

TEST(Modes, AnotherMixIsToldFromMovedModes) {
  const Case mixed = judge(mixture(70, 10), mixture(40, 40), Better::lower, {});
  EXPECT_EQ(mixed.verdict, Verdict::regressed);
  EXPECT_NEAR(*mixed.improvement, 1 - 120.0 / 105, 0.015);
  EXPECT_THAT(mixed.notes, Contains(HasSubstr("in another mix")));

  const Case moved = judge(mixture(9, 7), mixture(8, 8, 1.05), Better::lower, {});
  EXPECT_EQ(moved.verdict, Verdict::regressed);
  EXPECT_NEAR(*moved.improvement, -0.05, 0.002);
  EXPECT_THAT(moved.notes, Contains(HasSubstr("modes moved")));
}

}  // namespace
}  // namespace whyslow::stats
