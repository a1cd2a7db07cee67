#include "tests/explain/scenario.h"

namespace whyslow::testing {
namespace {

using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

Scenario one_culprit() { return Scenario({{"main;steady", 5000, 5000}, {"main;culprit", 100, 2100}}); }

std::vector<std::string> remarks_of(const Scenario& scenario) { return scenario.answer().explanation.remarks; }

TEST(Balance, ASlowdownOfBothSidesUnderTheProfilerIsNoPartOfAFinding) {
  for (const double slowdown : {1.2, 0.8}) {
    Scenario scenario = one_culprit();
    scenario.slowdown = {slowdown, slowdown};
    const Explanation explanation = scenario.answer().explanation;
    EXPECT_NEAR(explanation.findings.at(0).delta, 2000e6, 60e6) << slowdown;
    EXPECT_THAT(explanation.remarks, Not(Contains(HasSubstr("unexplained"))));
  }
}

TEST(Balance, AChangeThatTheProfilerHidesIsNotScaledToFit) {
  Scenario scenario({{"main;culprit", 1000, 4000}});
  scenario.slowdown = {1, 0.5};
  const Explanation explanation = scenario.answer().explanation;
  EXPECT_NEAR(explanation.findings.at(0).delta, 1000e6, 60e6);
  EXPECT_THAT(explanation.remarks, Contains(HasSubstr("in the profiled runs, and 3.00 s more in the measured ones")));
}

TEST(Balance, AFunctionThatHoldsNearlyAllTheTimeHoldsTheChange) {
  Scenario scenario({{"main;select", 1000, 1400}, {"main;other", 30, 30}});
  scenario.slowdown = {1.4, 1};
  const explain::Answer answer = scenario.answer();
  ASSERT_THAT(answer.explanation.findings, ::testing::ElementsAre(is_finding("select")));
  EXPECT_NEAR(answer.explanation.findings.front().delta, 400e6, 20e6);
  EXPECT_THAT(answer.explanation.remarks, Contains(HasSubstr("nearly all the time")));
  EXPECT_FALSE(answer.wants_more_runs);

  Scenario two_places({{"main;select", 500, 700}, {"main;other", 500, 700}});
  two_places.slowdown = {1.4, 1};
  EXPECT_THAT(two_places.findings(), ::testing::IsEmpty());
}

TEST(Balance, OneCauseOfAllThatTheProfilesShowIsNotCalledSpread) {
  Scenario scenario(
      {{"main;write:5;append", 100, 700}, {"main;write:5;sync", 100, 700}, {"main;write:5;wake", 100, 700}});
  scenario.edit("write", 5);
  scenario.slowdown = {1, 0.5};
  EXPECT_THAT(remarks_of(scenario), Not(Contains(HasSubstr("spread"))));
  EXPECT_THAT(remarks_of(scenario), Contains(HasSubstr("in the profiled runs")));
}

TEST(Balance, ALargeRestIsLocated) {
  std::vector<Spent> spent{{"main;culprit", 100, 8100}, {"main;bystander", 100, 1000}};
  for (int number = 0; number < 10; ++number) spent.push_back({"main;small" + std::to_string(number), 10, 110});
  EXPECT_THAT(remarks_of(Scenario(spent)), Contains(ContainsRegex("largest unexplained part is in bystander")));
  spent[1].head_ms = 200;
  spent[0].head_ms = 4100;
  EXPECT_THAT(remarks_of(Scenario(spent)), Contains(HasSubstr("many small changes")));
}

TEST(Balance, ARestThatNoiseCanExplainIsCalledSo) {
  Scenario scenario({{"main;culprit", 4000, 6000}, {"main;steady", 900, 900}});
  scenario.speed_noise = 0.1;
  int large = 0;
  int called_noise = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    const Explanation explanation = scenario.answer(seed).explanation;
    if (explanation.findings.empty() || std::abs(explanation.unexplained.value_or(0)) < 0.1) continue;
    ++large;
    called_noise += ::testing::Value(explanation.remarks, Contains(HasSubstr("within the noise")));
  }
  EXPECT_GT(large, 10);
  EXPECT_GE(called_noise, large * 0.6);  // Findings that chance made too large are the likelier to be kept.
}

TEST(Remarks, WaitsForAProcessorAreSaid) {
  Scenario scenario = one_culprit();
  EXPECT_THAT(remarks_of(scenario), Not(Contains(HasSubstr("processor"))));
  scenario.stretch = {4, 4};
  EXPECT_THAT(remarks_of(scenario), Contains(HasSubstr("waited for a processor 75%")));
}

TEST(Crowding, IsBlamedOnTheProgramOnlyWhereItsThreadsRunAtOnce) {
  const auto competes = [](double holds_up) {
    Scenario scenario({{"main;work", 1000, 2000}, {"helper", 0, 1000, "running", {holds_up, holds_up}}});
    scenario.stretch = {1, 2};
    return std::ranges::any_of(scenario.findings(), [](const Finding& finding) {
      return ::testing::Value(finding.evidence, Contains(HasSubstr("competition")));
    });
  };
  EXPECT_TRUE(competes(0));
  EXPECT_FALSE(competes(1));
}

TEST(Balance, FindingsFarAboveTheChangeCallForMoreRuns) {
  Scenario scenario({{"main;culprit", 1000, 1200}});
  scenario.slowdown = {0.9, 1.2};
  EXPECT_TRUE(scenario.answer().wants_more_runs);
}

TEST(Remarks, LockWaitsThatOnlyTheWallProfileSeesAreNotRuledOut) {
  for (const double head_ms : {10, 900}) {
    Scenario scenario({{"main;culprit", 100, 300}, {"writer;@pthread_cond_wait;[lock]", 10, head_ms, "lock", {0, 0}}});
    scenario.profiles_locks = true;
    EXPECT_EQ(::testing::Value(remarks_of(scenario), Contains(HasSubstr("lock waits"))), head_ms == 10);
  }
}

}  // namespace
}  // namespace whyslow::testing
