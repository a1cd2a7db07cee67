#include "tests/workflows/diagnose/explain/scenario.h"

namespace whyslow::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

Scenario one_culprit() { return Scenario({{"main;steady", 5000, 5000}, {"main;culprit", 100, 2100}}); }

std::vector<std::string> remarks_of(const Scenario& scenario) { return scenario.answer().explanation.remarks; }

TEST(Balance, AChangeThatTheProfilerHidesIsNotScaledToFit) {
  Scenario scenario({{"main;culprit", 1000, 4000}});
  scenario.slowdown = {1, 0.5};
  const Explanation explanation = scenario.answer().explanation;
  EXPECT_NEAR(explanation.findings.at(0).delta, 1000e6, 60e6);
  EXPECT_THAT(explanation.remarks, Contains(HasSubstr("in the profiled runs, and 3.00 s more in the measured ones")));
}

TEST(Balance, AChangeThatTheProfilesDoNotShowIsNoFinding) {
  Scenario scenario({{"main;select", 1000, 1400}, {"main;other", 30, 30}});
  scenario.slowdown = {1.4, 1};
  EXPECT_THAT(scenario.findings(), ::testing::IsEmpty());
  EXPECT_THAT(remarks_of(scenario), Contains(HasSubstr("most of its time is in select")));
}

TEST(Balance, AWaitForAProcessorThatOthersCausedIsNoPartOfAFinding) {
  Scenario scenario = one_culprit();
  scenario.slowdown = scenario.stretch = {4, 4};
  EXPECT_NEAR(scenario.findings().at(0).delta, 2000e6, 60e6);
}

TEST(Remarks, TheSameBytesInMoreAllocationsAreAChange) {
  for (const double factor : {1, 1000}) {
    Scenario scenario({{"main;culprit", 100, 300, "running", {1, 1}, {1, 1}}});
    scenario.allocations_per_mb = {10, 10 * factor};
    EXPECT_EQ(::testing::Value(remarks_of(scenario), Contains(::testing::StartsWith("allocation"))), factor == 1);
  }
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

TEST(Remarks, LockWaitsThatOnlyTheWallProfileSeesAreNotRuledOut) {
  for (const double head_ms : {10, 900}) {
    Scenario scenario({{"main;culprit", 100, 300}, {"writer;@pthread_cond_wait;[lock]", 10, head_ms, "lock", {0, 0}}});
    scenario.profiles_locks = true;
    EXPECT_EQ(::testing::Value(remarks_of(scenario), Contains(HasSubstr("lock waits"))), head_ms == 10);
  }
}

}  // namespace
}  // namespace whyslow::testing
