#include "tests/workflows/diagnose/explain/scenario.h"

namespace whyslow::testing {
namespace {

TEST(Mechanisms, FollowTheLibraryFramesBelowTheFunction) {
  const std::vector<std::pair<Spent, Mechanism>> cases{
      {{"main;work;@operator new;@__libc_malloc", 0, 100}, Mechanism::alloc},
      {{"main;work;@fflush;@write;[kernel]", 0, 100}, Mechanism::kernel},
      {{"main;work;[kernel]", 0, 100}, Mechanism::kernel},
      {{"main;work;@usleep;[sleep]", 0, 100, "sleep"}, Mechanism::blocked},
      {{"main;work;@___pthread_mutex_lock;@futex_wait;[kernel]", 0, 100}, Mechanism::lock},
      {{"main;work;[gc]", 0, 100, "gc"}, Mechanism::gc},
      {{"main;work;@qsort;@memcpy", 0, 100}, Mechanism::cpu},
  };
  for (const auto& [extra, kind] : cases) {
    EXPECT_THAT(Scenario({{"main;work", 100, 100}, extra}).findings(), ::testing::ElementsAre(is_finding("work", kind)))
        << extra.stack;
  }
}

TEST(Mechanisms, TheSameWorkUnderALockIsContention) {
  Scenario scenario({{"writer;publish:8;device;@usleep;[sleep]", 360, 360, "sleep", {1.0 / 3, 1}},
                     {"writer;publish:7;@pthread_mutex_lock;[lock]", 0, 700, "lock", {0, 0}}});
  scenario.edit("publish", 7);
  EXPECT_THAT(scenario.findings(), ::testing::ElementsAre(is_finding("publish", Mechanism::lock)));
}

TEST(Mechanisms, WorkInPlaceOfAWaitIsComputation) {
  Scenario scenario({{"reader;produce:5", 10, 120, "running", {0, 1}},
                     {"reader;produce:6;[condition]", 90, 0, "condition", {0, 0}},
                     {"main;consume", 100, 100, "running", {1, 1}}});
  scenario.edit("produce", 5);
  EXPECT_THAT(scenario.findings(), ::testing::ElementsAre(is_finding("produce")));
}

TEST(Mechanisms, WorkThatNobodyWaitsForIsARemark) {
  const Scenario scenario({{"main;serve", 100, 200}, {"scrub", 10, 300, "running", {0, 0}}});
  const Explanation explanation = scenario.answer().explanation;
  EXPECT_THAT(explanation.findings, ::testing::ElementsAre(is_finding("serve")));
  EXPECT_THAT(explanation.remarks, ::testing::Contains(::testing::StartsWith("scrub uses")));
}

TEST(Mechanisms, APollingSleepPassesItsTimeToTheWorker) {
  const Scenario scenario(
      {{"main;await;[sleep]", 100, 200, "sleep", {0.5, 0.5}}, {"build", 100, 200, "running", {0.5, 0.5}}});
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ::testing::ElementsAre(is_finding("build")));
  EXPECT_NEAR(findings.front().share, 1, 0.15);
}

TEST(Mechanisms, ASpinPassesItsTimeToTheWorkerAndSaysThatThisIsAGuess) {
  const Scenario scenario({{"main;await;[spin]", 50, 150},
                           {"main;prepare", 150, 150},
                           {"worker;build", 100, 200, "running", {0, 0}},
                           {"worker;check", 100, 100, "running", {0, 0}}});
  const Explanation explanation = scenario.answer().explanation;
  ASSERT_THAT(explanation.findings, ::testing::ElementsAre(is_finding("build")));
  EXPECT_NEAR(explanation.findings[0].share, 1, 0.15);
  EXPECT_THAT(explanation.findings[0].evidence, ::testing::Contains(::testing::HasSubstr("bystander")));
  EXPECT_THAT(explanation.remarks, ::testing::Each(::testing::Not(::testing::HasSubstr("await uses"))));
}

TEST(Mechanisms, WorkIsCalledComputationOnlyWhereItCannotBeASpin) {
  const auto words = [](std::vector<Spent> spent) { return Scenario(std::move(spent)).findings().at(0).evidence; };
  using ::testing::ElementsAre;
  using ::testing::StartsWith;
  EXPECT_THAT(words({{"main;await;[spin]", 100, 200}}), ElementsAre(StartsWith("spinning:")));
  EXPECT_THAT(words({{"main;await;@sched_yield;[kernel]", 100, 200}}), ElementsAre(StartsWith("spinning:")));
  EXPECT_THAT(words({{"main;await", 100, 200}}), ElementsAre(StartsWith("computation:")));
  EXPECT_THAT(words({{"main;await", 100, 200}, {"build", 100, 200, "running", {0, 0}}}),
              ElementsAre(StartsWith("computation or spinning:")));
}

TEST(Mechanisms, FunctionsThatOneSideMergedAreOneOnBoth) {
  Scenario scenario({{"main;left | right", 100, 0}, {"main;left;~step", 0, 50}, {"main;right", 0, 150}});
  EXPECT_THAT(scenario.findings(), ::testing::ElementsAre(is_finding("left | right")));
  scenario.edit("right", 3);
  const auto findings = scenario.findings();
  ASSERT_THAT(findings, ::testing::ElementsAre(is_finding("right")));
  EXPECT_NEAR(findings[0].share, 1, 0.15);
}

TEST(Mechanisms, AnEditedSleepKeepsItsTime) {
  Scenario scenario({{"main;handshake;[sleep]", 100, 200, "sleep", {1, 0.5}}, {"gather", 0, 200, "running", {0, 0.5}}});
  scenario.edit("handshake", 3);
  scenario.edit("gather", 9);
  EXPECT_THAT(scenario.findings(), ::testing::ElementsAre(is_finding("handshake", Mechanism::blocked)));
}

}  // namespace
}  // namespace whyslow::testing
