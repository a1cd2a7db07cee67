#include <fmt/core.h>

#include "profilers/launch/capacity.h"
#include "tests/workflows/measure/comparing.h"
#include "workflows/measure/measure.h"
#include "workflows/measure/scoring.h"

namespace whyslow {
namespace {

// Real work, beside a neighbour that is always busy.
class BesideANeighbour : public Comparing {
 protected:
  BesideANeighbour() { neighbour_.release(); }

  void compare_work(const std::string& base, const std::string& head, const std::vector<std::string>& options = {}) {
    compare(work(base), work(head), options);
    ASSERT_FALSE(result.cases.empty()) << ran.errors;
  }
  static std::string work(const std::string& steps) { return built_program("work_fixture") + " " + steps; }
  double ratio() const { return entry().head->median / entry().base->median; }

 private:
  launch::Process neighbour_{{.words = {built_program("work_fixture"), "threads", "2", "1e6"}}};
};

TEST_F(BesideANeighbour, ComputingSidesRunTogetherAndASmallChangeIsFound) {
  compare_work("compute 20", "compute 21.6");
  EXPECT_EQ(entry().verdict, Verdict::regressed);
  EXPECT_EQ(entry().scoring, Scoring::without_waits);
  EXPECT_TRUE(entry().together);
  EXPECT_NEAR(ratio(), 1.08, 0.04);
  EXPECT_NEAR(entry().base->median / entry().base->usage.at("cpu_time"), 1, 0.1);
}

TEST_F(BesideANeighbour, GoogleBenchmarksSidesRunTogether) {
  compare(built_program("gbench_fixture"), "SLOW=1 " + built_program("gbench_fixture"), {"--filter", "steps"});
  EXPECT_EQ(entry().verdict, Verdict::regressed);
  EXPECT_TRUE(entry().together);
  EXPECT_NEAR(ratio(), 1.1, 0.04);
}

TEST_F(BesideANeighbour, ASleepIsARegression) {
  compare_work("compute 10", "compute 10 sleep 20");
  EXPECT_EQ(entry().verdict, Verdict::regressed);
  EXPECT_NEAR(entry().head->median - entry().base->median, 20e6, 5e6);
  EXPECT_FALSE(entry().together);
}

TEST_F(BesideANeighbour, WaitingForInputIsARegression) {
  compare("echo a | " + work("lines 5"), "(sleep 0.1; echo a) | " + work("lines 5"));
  EXPECT_EQ(entry().verdict, Verdict::regressed);
}

TEST_F(BesideANeighbour, AMarkedRegionKeepsItsSleepAndLosesItsWait) {
  compare_work("compute 5 begin compute 10 end sleep 9", "compute 5 begin compute 10 sleep 5 end", {"--runs", "5"});
  EXPECT_NEAR(entry().head->median - entry().base->median, 5e6, 2e6);
  EXPECT_LT(entry().base->median, entry().base->usage.at("cpu_time"));
}

TEST_F(BesideANeighbour, LostParallelismIsARegression) {
  if (std::min<double>(launch::usable_processors(), launch::processor_quota()) < 2) GTEST_SKIP() << "one processor";
  // With a lock, without threads, and with more threads than it lets itself have processors.
  for (const std::string head : {"locked 2 40", "compute 80", "one-processor threads 8 10"}) {
    compare_work("threads 2 40", head, {"--budget", "8s"});
    // On a machine with many times more work than processors, the wait of several threads is too rough a guess.
    const std::map<std::string, double>& used = entry().head->usage;
    const bool is_swamped = used.at("processor_wait") > 2 * used.at("cpu_time");
    if (!is_swamped || entry().verdict != Verdict::inconclusive) {
      EXPECT_EQ(entry().verdict, Verdict::regressed) << head;
    }
    EXPECT_FALSE(entry().together);
  }
}

TEST_F(BesideANeighbour, ThreadsThatCrowdEachOtherKeepTheirWait) {
  compare_work("compute 40", "one-processor threads 8 10", {"--runs", "4"});
  EXPECT_GT(ratio(), 1.7);
}

TEST_F(BesideANeighbour, ThreadsThatSleepSideBySideKeepTheirSleep) {
  compare_work("nappers 1", "nappers 6", {"--runs", "2"});
  EXPECT_GT(entry().head->median, 90e6);  // Each sleeps for 100 ms.
}

TEST_F(BesideANeighbour, SidesThatShareAFileTakeTurns) {
  compare_work("exclusive lock", "exclusive lock", {"--runs", "4"});
  EXPECT_EQ(status, 0) << ran.errors;
  EXPECT_FALSE(entry().together);
}

TEST_F(BesideANeighbour, AServersWorkCountsForItsClient) {
  sh("mkfifo ask answer");
  const std::string server = fmt::format("while read n < ask; do {}$n; echo > answer; done &", work("compute "));
  for (const std::string metric : {"time", "cpu"}) {
    compare("echo 20 > ask; read a < answer", "echo 60 > ask; read a < answer",
            {"--setup", server, "--metric", metric, "--runs", "3"});
    EXPECT_GT(ratio(), 1.5) << metric;
  }
}

TEST_F(BesideANeighbour, CpuTimeLeavesOutSleepAndAddsUpThreads) {
  compare_work("compute 20", "threads 2 10 sleep 50", {"--metric", "cpu", "--runs", "3"});
  EXPECT_EQ(entry().scoring, Scoring::cpu_time);
  EXPECT_EQ(entry().metric, "cpu");
  EXPECT_NEAR(ratio(), 1, 0.25);
}

TEST_F(BesideANeighbour, TheWallClockCanBeAskedFor) {
  compare_work("compute 10", "compute 10", {"--metric", "wall", "--runs", "4"});
  EXPECT_EQ(entry().scoring, Scoring::clock);
  EXPECT_FALSE(entry().together);
}

TEST_F(Comparing, InstructionsAreCountedForAProcessAndForATimedLoop) {
  const std::string work = built_program("work_fixture");
  compare(work + " compute 1", work + " compute 2", {"--metric", "instructions", "--runs", "1"});
  ASSERT_EQ(status, 0) << ran.errors;
  EXPECT_EQ(entry().scoring, Scoring::instructions);
  EXPECT_NEAR(entry().head->median - entry().base->median, 8e6, 4e6);

  const std::string suite = built_program("gbench_fixture");
  compare(suite, "SLOW=1 " + suite, {"--metric", "instructions", "--runs", "1", "--filter", "steps"});
  EXPECT_NEAR(entry().head->median / entry().base->median, 1.1, 0.01) << ran.errors;

  compare("./score 1", "./score 1", {"--metric", "instructions"});
  EXPECT_EQ(status, 2);
  EXPECT_THAT(ran.errors, HasSubstr("--metric cpu"));
}

TEST(ChoiceOfScoring, KeepsTheClockWhereWaitsDoNotSlowTheProgram) {
  const auto spread = [](double deviation) {
    Spread both;
    for (int side = 0; side < 2; ++side) both.add_side(std::vector{1 - deviation, 1.0, 1 + deviation});
    return both;
  };
  const Spread steady = spread(0.01), noisy = spread(0.2);
  EXPECT_EQ(choose_scoring({noisy, steady, steady}, true, false), Scoring::without_waits);
  EXPECT_EQ(choose_scoring({steady, steady, steady}, true, false), Scoring::without_waits);
  EXPECT_EQ(choose_scoring({steady, noisy, noisy}, true, false), Scoring::clock);   // Until a deadline.
  EXPECT_EQ(choose_scoring({steady, noisy, steady}, true, false), Scoring::clock);  // The waits held nothing up.
  EXPECT_EQ(choose_scoring({spread(0.15), noisy, steady}, true, false), Scoring::without_waits);
  // Printed results.
  EXPECT_EQ(choose_scoring({noisy, steady, {}}, false, false), Scoring::without_waits);
  EXPECT_EQ(choose_scoring({steady, steady, {}}, false, false), Scoring::clock);
}

using MeasuredSides = testing::FolderTest;

TEST_F(MeasuredSides, TellTheirOutputAndMemoryAndEndAtALimitOfIt) {
  const std::string holder = built_program("work_fixture") + " hold 60 sleep 100000";
  const Settings settings{
      .benchmarks = {
          {.command = launch::shell(fmt::format("{0} & {0}", holder)), .base_command = {"echo", "42"}, .runs = 2}}};
  const auto workloads = plan_workloads(settings, {{"base"}, {"head"}}, folder.path());
  workloads[0].runners[1]->set_memory_limit(100e6);
  const Measurement measured = measure(workloads, {.quiet = true, .report_failures = false});
  EXPECT_EQ(measured.cases.at(0).head->status, Status::crashed);
  EXPECT_THAT(measured.cases[0].head->detail, HasSubstr("limit of memory"));
  EXPECT_EQ(measured.sources[0].base_output, std::hash<std::string>()("42\n"));
  EXPECT_EQ(measured.sources[0].base_peak_memory.size(), 2U);
}

}  // namespace
}  // namespace whyslow
