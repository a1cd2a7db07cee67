#include "tests/workflows/diagnose/explain/scenario.h"

namespace whyslow::testing {
namespace {

constexpr int kTrials = 200;

std::vector<Spent> steady_functions(int count) {
  std::vector<Spent> spent;
  spent.reserve(count + 1);
  for (int number = 0; number < count; ++number) spent.push_back({"main;steady" + std::to_string(number), 60, 60});
  return spent;
}

TEST(Noise, ManySteadyFunctionsAreRarelyBlamedAndTheIntervalHolds) {
  std::vector<Spent> spent = steady_functions(20);
  spent.push_back({"main;culprit", 20, 60});
  Scenario scenario(spent);
  scenario.speed_noise = 0.05;
  int first = 0;
  int covered = 0;
  int with_others = 0;
  for (unsigned seed = 0; seed < kTrials; ++seed) {
    const auto findings = scenario.answer(seed).explanation.findings;
    if (findings.empty() || findings.front().function != "culprit") continue;
    ++first;
    covered += findings.front().interval[0] <= 40e6 && 40e6 <= findings.front().interval[1];
    with_others += findings.size() > 1;
  }
  EXPECT_GE(first, kTrials * 0.98);
  EXPECT_GE(covered, kTrials * 0.95);
  EXPECT_LE(with_others, kTrials * 0.03);
}

TEST(Noise, NothingIsFoundWithoutAVerdict) {
  Scenario scenario({{"main;eager", 100, 300}, {"main;lazy", 300, 100}});
  for (const Verdict verdict : {Verdict::unchanged, Verdict::inconclusive}) {
    scenario.verdict = verdict;
    const explain::Answer answer = scenario.answer();
    EXPECT_THAT(answer.explanation.findings, ::testing::IsEmpty());
    EXPECT_FALSE(answer.explanation.unexplained);
  }
}

}  // namespace
}  // namespace whyslow::testing
