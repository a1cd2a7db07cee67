#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"
#include "tests/workflows/measure/comparing.h"

namespace whyslow {
namespace {

class Suite : public Comparing {
 protected:
  // Its scores vary by 10%, so it is never clearly unchanged within a few runs.
  static std::string noisy() { return "./score $((90 + $(wc -w < runs) * 7 % 23))"; }
  Suite() { sh(": > runs"); }

  void again(std::vector<std::string> options) {
    options.insert(options.begin(), "compare");
    ran = run_whyslow(options);
    status = ran.outcome.code;
    if (is_run_folder(folder / "whyslow-out")) result = read_result(folder / "whyslow-out");
  }
  std::size_t runs_so_far() const { return split(read_file(folder / "runs")).size(); }
};

TEST_F(Suite, TellsVerdictsAsTheySettle) {
  compare("./score 1 {n}", "./score 2 {n}", {"--param", "n=A,B"});
  EXPECT_THAT(ran.errors, ::testing::ContainsRegex("n=A: regressed.*measuring .*n=B.*n=B: regressed"));
}

TEST_F(Suite, SpendsItsTotalBudgetWhereVerdictsAreOpen) {
  const std::string command = fmt::format("if [ {{n}} = 1 ]; then {}; else ./score 5; fi", noisy());
  compare(command, command, {"--param", "n=1,2", "--total-budget", "4s", "--threshold", "4%"});
  EXPECT_EQ(entry(1).verdict, Verdict::unchanged);
  EXPECT_GT(entry(0).head->samples.size(), entry(1).head->samples.size());
}

TEST_F(Suite, ListsTheCasesThatItsTotalBudgetLeftOut) {
  compare("./score 1 {n}", "./score 2 {n}",
          {"--param", "n=A,B", "--total-budget", "0", "--fail-on-regression", "--gate", "inconclusive"});
  EXPECT_EQ(status, 1);
  ASSERT_EQ(result.cases.size(), 2U);
  EXPECT_THAT(entry(1).notes, Contains(HasSubstr("--total-budget ended")));
  again({"--resume", "--total-budget", "1m"});
  EXPECT_EQ(status, 0) << ran.errors;
  EXPECT_EQ(entry(1).verdict, Verdict::regressed);
}

TEST_F(Suite, KeepsItsCasesAfterASignalAndGoesOnFromThem) {
  for (const std::string signal : {"TERM", "KILL"}) {
    // In its third scored run, the second case signals the whyslow above its keeper.
    sh(": > runs; rm -f seen");
    const std::string stop = fmt::format(
        "[ {{n}} = B ] && echo >> seen && [ $(wc -l < seen) = 4 ] && kill -{} $(cut -d' ' -f4 /proc/$PPID/stat); "
        "./score 2 {{n}}",
        signal);
    compare("./score 1 {n}", stop, {"--param", "n=A,B"});
    ASSERT_EQ(ran.outcome.end, launch::Outcome::End::signalled) << ran.errors;
    const Result unfinished = read_result(folder / "whyslow-out/unfinished-run");
    EXPECT_TRUE(unfinished.unfinished);
    EXPECT_EQ(unfinished.cases.at(0).verdict, Verdict::regressed);

    sh(": > runs");
    again({"--resume"});
    ASSERT_EQ(status, 0) << ran.errors;
    EXPECT_FALSE(result.unfinished);
    EXPECT_EQ(entry(0).base->order, unfinished.cases[0].base->order);
    EXPECT_EQ(entry(1).verdict, Verdict::regressed);
    // The check of the code, a warm-up, and the rounds that the second case lacked.
    EXPECT_EQ(runs_so_far(), 2 * (1 + 1 + entry(1).head->samples.size() - 2));
  }
}

TEST_F(Suite, ResumesUndecidedCasesOfTheSameProgramsOnly) {
  compare(noisy(), noisy(), {"--budget", "0"});
  const std::vector<double> first = entry().head->samples;
  again({"--resume", "--budget", "2s"});
  ASSERT_GT(entry().head->samples.size(), first.size()) << ran.errors;
  EXPECT_TRUE(std::equal(first.begin(), first.end(), entry().head->samples.begin()));

  compare("./score 1", "./score 2");
  sh("echo >> score");
  again({"--resume"});
  EXPECT_EQ(status, 2);
  EXPECT_THAT(ran.errors, HasSubstr("a change in ./score"));
}

TEST_F(Suite, KeepsItsCasesAfterASignalDuringProfiling) {
  const std::string stop = "[ $(wc -w < runs) -gt 16 ] && kill -TERM $(cut -d' ' -f4 /proc/$PPID/stat); ./score 2";
  ran = run_whyslow({"diagnose", "--base-cmd", "./score 1", "--head-cmd", stop});
  ASSERT_EQ(ran.outcome.end, launch::Outcome::End::signalled) << ran.errors;
  EXPECT_EQ(read_result(folder / "whyslow-out/unfinished-run").cases.at(0).verdict, Verdict::regressed);
}

TEST_F(Suite, TripsTheGateOnMemoryOrAllocationsOnlyWhereAsked) {
  const auto work = [](const std::string& steps) {
    return fmt::format("{} {}; ./score 5", built_program("work_fixture"), steps);
  };
  compare(work("hold 5"), work("hold 30"), {"--fail-on-regression"});
  EXPECT_EQ(status, 0) << ran.errors;
  EXPECT_THAT(entry().would_trip, ElementsAre(Gate::memory));
  EXPECT_NEAR(entry().memory_changes.at(0).head - entry().memory_changes[0].base, 25e6, 2e6);
  EXPECT_EQ(
      run_whyslow({"merge", "whyslow-out", "-o", "all", "--fail-on-regression", "--gate", "time,memory"}).outcome.code,
      1);

  compare(built_program("work_fixture") + " allocate 1000", built_program("work_fixture") + " allocate 2000",
          {"--fail-on-regression", "--gate", "allocations", "--runs", "4"});
  EXPECT_EQ(status, 1) << ran.errors;
  EXPECT_NEAR(entry().head->usage.at("allocations") - entry().base->usage.at("allocations"), 1000, 10);

  const auto printing = [](int count) { return fmt::format("echo BenchmarkX 100 5 ns/op {} allocs/op", count); };
  compare(printing(0), printing(4), {"--fail-on-regression"});
  EXPECT_EQ(status, 0);
  compare(printing(0), printing(4), {"--fail-on-regression", "--gate", "allocations"});
  EXPECT_EQ(status, 1);
}

TEST_F(Suite, GivesEveryRunItsInput) {
  const std::string call =
      fmt::format("'{}' compare --base-cmd 'read n; ./score $n' --head-cmd 'read n; ./score $n' --runs 2",
                  testing::whyslow_program().string());
  sh("echo 7 > seven");
  for (const std::string way : {"{} --input seven", "{} < seven", "cat seven | {} --input -", "{} <<END\n7\nEND"}) {
    sh(fmt::format(fmt::runtime(way), call));
    EXPECT_THAT(read_result(folder / "whyslow-out").cases.at(0).head->samples, ElementsAre(7, 7)) << way;
  }
  // A pipe that the benchmark does not read stays for the next command.
  EXPECT_EQ(sh(fmt::format("{{ '{}' compare --base-cmd true --head-cmd true --runs 1 > log; cat; }} <<END\nnext\nEND",
                           testing::whyslow_program().string())),
            "next\n");
}

}  // namespace
}  // namespace whyslow
