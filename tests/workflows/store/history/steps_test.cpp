#include "workflows/store/history/steps.h"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <random>

namespace whyslow::history {
namespace {

class Steps : public ::testing::Test {
 protected:
  double noise(double size) { return 1 + size * normal_(random_); }
  bool chance(double probability) { return std::bernoulli_distribution(probability)(random_); }

  static std::vector<Step> steps_of(int length, const std::function<double(int)>& score) {
    std::vector<double> scores(length);
    for (int at = 0; at < length; ++at) scores[at] = score(at);
    return find_steps(scores, 0.02);
  }

  // Of 200 series.
  static int with_steps(int length, const std::function<double(int)>& score) {
    int count = 0;
    for (int series = 0; series < 200; ++series)
      count += std::ranges::any_of(steps_of(length, score), &Step::confirmed);
    return count;
  }

 private:
  std::mt19937 random_{7};
  std::normal_distribution<> normal_;
};

TEST_F(Steps, NoiseOutliersModesAndDriftAreNone) {
  for (const int length : {8, 30, 300}) {
    SCOPED_TRACE(length);
    EXPECT_LE(with_steps(length, [&](int) { return noise(0.05); }), 2);
    EXPECT_LE(with_steps(length, [&](int) { return noise(0.01) * (chance(0.05) ? 3 : 1); }), 3);
    EXPECT_LE(with_steps(length, [&](int) { return noise(0.01) * (chance(0.3) ? 1.3 : 1); }), length < 10 ? 16 : 4);
    EXPECT_LE(with_steps(length, [&](int at) { return noise(0.01) * (1 + 0.2 * at / length); }), 6);
  }
  EXPECT_EQ(with_steps(20, [](int) { return 0; }), 0);
}

TEST_F(Steps, ASlowSwellIsNoneButAJumpWithinOneIs) {
  double mood = 0;
  const auto moody = [&] { return 1 + (mood = 0.8 * mood + noise(0.015) - 1); };
  EXPECT_LE(with_steps(100, [&](int) { return moody(); }), 12);
  EXPECT_GE(with_steps(100, [&](int at) { return moody() * (at < 50 ? 1 : 1.15); }), 180);
}

TEST_F(Steps, AStepIsFoundAndItsRangeHoldsIt) {
  int found = 0;
  for (int series = 0; series < 200; ++series) {
    const auto steps = steps_of(40, [&](int at) { return noise(0.03) * (at < 25 ? 1 : 1.1); });
    found += !steps.empty() && steps[0].earliest <= 25 && 25 <= steps[0].latest;
  }
  EXPECT_GE(found, 185);
}

TEST_F(Steps, AShortRegressionInALongHistoryIsTwo) {
  const auto steps = steps_of(1000, [&](int at) { return noise(0.01) * (at >= 600 && at < 604 ? 120 : 100); });
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[0].at, 600);
  EXPECT_EQ(steps[1].at, 604);
  EXPECT_NEAR(steps[0].after, 120, 2);
}

TEST_F(Steps, ASmallStepIsFoundBesideALargeOneAndAmongModes) {
  EXPECT_EQ(steps_of(30, [&](int at) { return noise(0.005) * (at < 10 ? 1 : at < 20 ? 3 : 3.2); }).size(), 2);
  EXPECT_GE(with_steps(80, [&](int at) { return noise(0.01) * (chance(0.2) ? 1.3 : 1) * (at < 40 ? 1 : 1.15); }), 140);
}

TEST_F(Steps, AStepBetweenTwoModesIsFoundWithItsDirectionAndSize) {
  for (const double slow_share : {0.2, 0.5, 0.8}) {
    for (const double step : {1.1, 0.9}) {
      SCOPED_TRACE(::testing::Message() << slow_share << " slow, step " << step);
      int right = 0;
      int reversed = 0;
      for (int series = 0; series < 200; ++series) {
        const auto steps =
            steps_of(38, [&](int at) { return noise(0.01) * (chance(slow_share) ? 1.22 : 1) * (at < 30 ? 1 : step); });
        for (const Step& found : steps) {
          right += found.earliest <= 30 && 30 <= found.latest && std::abs(found.after / found.before - step) < 0.03;
          reversed += found.confirmed && (found.after > found.before) != (step > 1);
        }
      }
      EXPECT_GE(right, 185);
      EXPECT_LE(reversed, 4);
    }
  }
}

TEST_F(Steps, ASlowModeThatBecomesTheRuleIsAStep) {
  EXPECT_GE(with_steps(80, [&](int at) { return noise(0.01) * (chance(at < 40 ? 0.15 : 0.9) ? 1.2 : 1); }), 180);
}

TEST_F(Steps, AClearStepOnABusyMachineIsFound) {
  // hyperfine's medians of `sleep 0.02`, then of `sleep 0.03`, in milliseconds.
  const std::vector scores{25.97, 28.47, 23.94, 25.54, 24.55, 22.92, 22.64,
                           21.79, 32.58, 36.54, 37.08, 34.49, 32.23, 33.56};
  const auto steps = find_steps(scores, 0.02);
  ASSERT_EQ(steps.size(), 1);
  EXPECT_EQ(steps[0].at, 8);
}

TEST_F(Steps, ExactCountsStepFromZero) {
  const auto steps = steps_of(8, [](int at) { return at < 4 ? 0 : 1; });
  ASSERT_EQ(steps.size(), 1);
  EXPECT_EQ(steps[0].earliest, 4);
  EXPECT_EQ(steps[0].latest, 4);
}

TEST_F(Steps, TheLastPointAloneIsUnconfirmed) {
  const auto steps = steps_of(20, [&](int at) { return noise(0.01) * (at < 19 ? 1 : 1.3); });
  ASSERT_EQ(steps.size(), 1);
  EXPECT_FALSE(steps[0].confirmed);
  EXPECT_EQ(steps[0].at, 19);
}

}  // namespace
}  // namespace whyslow::history
