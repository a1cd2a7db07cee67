#include "support/text.h"
#include "tests/workflows/measure/comparing.h"
#include "workflows/store/run_folder/result_json.h"

namespace whyslow {
namespace {

TEST_F(Comparing, AClearChangeTakesSixRunsASideInAbbaOrder) {
  compare("./score 100", "./score 130");
  EXPECT_EQ(status, 0) << ran.errors;
  EXPECT_EQ(entry().verdict, Verdict::regressed);
  EXPECT_NEAR(*entry().improvement, -0.3, 1e-9);
  EXPECT_THAT(entry().base->order, ElementsAre(0, 3, 5, 6, 8, 11));
  // The check of the code, the warm-up, then three blocks.
  EXPECT_EQ(read_file(folder / "runs"), "100 130 100 130 100 130 130 100 130 100 100 130 100 130 130 100 ");
  EXPECT_THAT(ran.errors, HasSubstr("measuring will take"));
  EXPECT_GT(entry().head->usage.at("peak_memory"), 0);
}

TEST_F(Comparing, APlainCommandIsScoredByItsTime) {
  compare("sleep 0.01", "sleep 0.2", {"--runs", "5"});
  EXPECT_EQ(entry().verdict, Verdict::regressed);
  EXPECT_EQ(entry().head->samples.size(), 5U);
  EXPECT_GE(entry().head->median, 0.2e9);
}

TEST_F(Comparing, OnlyTheGateTurnsARegressionIntoAFailure) {
  compare("./score 100", "./score 130", {"--fail-on-regression"});
  EXPECT_EQ(status, 1);
  EXPECT_THAT(ran.errors, HasSubstr("the gate fails for BenchmarkWork"));
  compare("./score 100", "./score 130", {"--fail-on-regression", "--threshold", "40%"});
  EXPECT_EQ(status, 0);
  EXPECT_EQ(entry().verdict, Verdict::unchanged);
}

TEST_F(Comparing, AnUnclearCaseSaysWhatItCouldSeeAndWhatWouldSettleIt) {
  const std::string noisy = "./score $((90 + $(wc -w < runs) * 7 % 23))";
  sh(": > runs");
  compare(noisy, noisy, {"--budget", "0s"});
  EXPECT_EQ(entry().verdict, Verdict::inconclusive);
  EXPECT_EQ(entry().head->samples.size(), 6U);
  EXPECT_THAT(entry().notes, Contains(::testing::ContainsRegex("is lost in this noise.*would settle it")));
}

TEST_F(Comparing, EachCombinationIsACaseAndShardsDivideThem) {
  const std::vector<std::string> matrix{"--param", "n=10,20", "--param", "name=A,B", "--runs", "1"};
  compare("./score {n} {name}", "./score {n}0 {name}", matrix);
  ASSERT_EQ(result.cases.size(), 4U);
  EXPECT_THAT(entry(1).params, ElementsAre(std::pair("n", "10"), std::pair("name", "B")));
  EXPECT_EQ(entry(2).head->median, 200);

  std::vector<std::string> shard = matrix;
  shard.insert(shard.end(), {"--shard", "2/3"});
  compare("./score {n} {name}", "./score {n}0 {name}", shard);
  ASSERT_EQ(result.cases.size(), 1U);
  EXPECT_EQ(entry().params.at("name"), "B");
  EXPECT_NEAR(*result.error_budget, 0.01 / 3, 1e-12);
}

TEST_F(Comparing, PrintedCasesAreFilteredAndMayBeMissing) {
  compare("./score 1 Old; ./score 5 Both", "./score 5 Both; ./score 1 New",
          {"--filter", "Both|Old", "--fail-on-regression"});
  EXPECT_EQ(status, 0) << ran.errors;
  ASSERT_EQ(result.cases.size(), 2U);
  EXPECT_EQ(entry(0).head->status, Status::missing);
  EXPECT_EQ(entry(1).verdict, Verdict::unchanged);
  compare("./score 1", "./score 1", {"--filter", "Nothing"});
  EXPECT_EQ(status, 2);
}

TEST_F(Comparing, ScriptsSurroundEveryRunAndTheCheckReadsItsOutput) {
  compare("./score 1", "./score 2",
          {"--runs", "1", "--setup", "printf '[' >> runs; sleep 60 & echo $! > server", "--check",
           "kill -0 $(cat server) && grep -q ns/op && test -s \"$WHYSLOW_OUTPUT\" && printf ? >> runs", "--cleanup",
           "printf ] >> runs"});
  EXPECT_EQ(status, 0) << ran.errors;
  EXPECT_EQ(read_file(folder / "runs"), "[1 ][2 ][1 ?][2 ?][1 ?][2 ?]");
  sh("! kill -0 $(cat server) 2> /dev/null");
}

TEST_F(Comparing, AFastWrongRunIsIncorrect) {
  compare("echo 42", "echo 41", {"--check", "grep -x 42 || { echo not the answer; exit 1; }"});
  EXPECT_EQ(status, 3);
  EXPECT_EQ(entry().verdict, Verdict::failed);
  EXPECT_EQ(entry().head->status, Status::incorrect);
  EXPECT_TRUE(entry().head->samples.empty());
  EXPECT_THAT(ran.errors, HasSubstr("not the answer"));
}

TEST_F(Comparing, ACrashIsOneCasesResultAndTheOthersGoOn) {
  const std::string head = "test {n} = 2 || { echo bad size >&2; kill -SEGV $$; }; ./score 2";
  compare("./score 1", head, {"--param", "n=1,2"});
  EXPECT_EQ(status, 3);
  EXPECT_EQ(entry(0).head->status, Status::crashed);
  EXPECT_EQ(entry(0).base->median, 1);
  EXPECT_EQ(entry(1).verdict, Verdict::regressed);
  EXPECT_THAT(ran.errors, ::testing::ContainsRegex("SIGSEGV.*bad size"));
  compare("./score 1", head, {"--param", "n=1", "--fail-on-regression"});
  EXPECT_EQ(status, 1);
}

TEST_F(Comparing, ATimeoutGivesALowerBoundAndSkipsLargerSizes) {
  compare("true", "sleep {n}", {"--param", "n=100,200", "--timeout", "1s"});
  EXPECT_EQ(status, 3);
  EXPECT_EQ(entry(0).head->status, Status::timeout);
  EXPECT_TRUE(entry(0).lower_bound);
  EXPECT_NEAR(entry(0).head->median, 1.2e9, 0.3e9);
  EXPECT_LT(*entry(0).improvement, -1);
  EXPECT_EQ(entry(1).head->status, Status::skipped);
}

TEST_F(Comparing, AMissingProgramGetsOneMessage) {
  compare("./absent", "./absent", {"--param", "n=1,2", "--setup", ": {n}"});
  EXPECT_EQ(status, 3);
  EXPECT_THAT(ran.errors, HasSubstr("cannot run ./absent"));
  EXPECT_EQ(ran.errors.find("cannot run"), ran.errors.rfind("cannot run"));
}

TEST_F(Comparing, ASideThatFailsLateStillFails) {
  compare("./score 1", "./score 2; test $(wc -w < runs) -lt 9");
  EXPECT_EQ(status, 3);
  EXPECT_EQ(entry().verdict, Verdict::failed);
  EXPECT_EQ(entry().head->samples.size(), 2U);
}

TEST_F(Comparing, ScoresOfDifferentKindsAreNotCompared) {
  compare("true", built_program("marked_fixture"), {"--runs", "2"});
  EXPECT_EQ(entry().verdict, Verdict::inconclusive);
  EXPECT_FALSE(entry().improvement);
  EXPECT_THAT(result.warnings, Contains(HasSubstr("cannot be compared")));
}

TEST_F(Comparing, SeveralHeadsShareOneBase) {
  sh(R"(git init -q .; echo runs > .gitignore
        for score in 100 150 101; do echo $score > cost; git add .; git commit -qm "cost $score"; done)");
  compare_with({"--base", "HEAD~2", "--head", "HEAD~1", "--head", "HEAD", "--build", "cp cost built", "--", "sh", "-c",
                "./score $(cat built)"});
  ASSERT_EQ(result.cases.size(), 2U) << ran.errors;
  EXPECT_EQ(entry(0).verdict, Verdict::regressed);
  EXPECT_EQ(entry(1).verdict, Verdict::unchanged);
  EXPECT_EQ(entry(1).head->commit, trim(sh("git rev-parse HEAD")));
  EXPECT_EQ(entry(0).base->order, entry(1).base->order);

  compare_with({"--base", "HEAD~2", "--", "./built"});
  EXPECT_EQ(status, 3);
  EXPECT_THAT(ran.errors, HasSubstr("need --build"));
  compare_with({"--base", "HEAD~2", "--build", "mkdir out; cp /bin/true out/speed", "--", "out/bench"});
  EXPECT_THAT(ran.errors, HasSubstr("The build made out/speed."));
}

TEST_F(Comparing, AFailedRunShowsWhatMayHaveCausedIt) {
  compare("test {n} = 1", "true");
  EXPECT_THAT(ran.errors, HasSubstr("No parameter is named n"));
  compare("echo 7f3a", "echo 0bad", {"--check", "grep -qx 7f3a"});
  EXPECT_THAT(ran.errors, HasSubstr("| 0bad"));
}

TEST_F(Comparing, AGateWithoutABaseIsRefused) {
  ran = run_whyslow({"diagnose", "--fail-on-regression", "--", "./score", "100"});
  EXPECT_EQ(ran.outcome.code, 2);
  EXPECT_THAT(ran.errors, HasSubstr("give --base"));
}

TEST_F(Comparing, APipelinesStallShowsInItsTailLatency) {
  const std::string pipeline = built_program("pipeline_example") + " --seconds 0.15";
  compare(pipeline, pipeline + " --stall 300", {"--runs", "1"});
  EXPECT_GT(named("latency_p95").head->median, 0.25e9);
  EXPECT_EQ(named("throughput").better, Better::higher);
  compare(pipeline, pipeline + " --work 600", {"--runs", "1"});
  EXPECT_THAT(entry().notes, Contains(HasSubstr("of the head, the backlog grew")));
  EXPECT_EQ(entry().head->usage.at("backlog_grew"), 1);
}

TEST_F(Comparing, PrintsTheChosenFormat) {
  compare("./score 1", "./score 2", {"--format", "json"});
  EXPECT_EQ(parse_result(ran.output, "output").cases.at(0).verdict, Verdict::regressed);
}

TEST_F(Comparing, JudgesSavedFiles) {
  sh("mkdir a b; for n in 1 2 3 4 5 6; do ./score 10$n > a/$n.txt; ./score 20$n > b/$n.txt; done");
  compare_with({"a", "b", "--fail-on-regression"});
  EXPECT_EQ(status, 1) << ran.errors;
  compare_with({"a", "b", "--fail-on-regression", "--threshold", "150%"});
  EXPECT_EQ(status, 0) << ran.errors;
}

TEST_F(Comparing, AWrongCallRunsNothingAndSaysWhy) {
  const std::map<std::vector<std::string>, std::string> calls{{{"--threshold", "2"}, "with a % sign"},
                                                              {{"--budget", "soon"}, "--budget: 'soon'"},
                                                              {{"--runs", "0"}, "--runs"},
                                                              {{"--shard", "3/2"}, "I from 1 to N"},
                                                              {{"--filter", "("}, "--filter"},
                                                              {{"--param", "n=1"}, "write {n}"},
                                                              {{"--harness", "other"}, "gbench"},
                                                              {{"--build", "make"}, "--build is for revisions"},
                                                              {{"--format", "xml"}, "--format"},
                                                              {{"--timeout", "0"}, "--timeout"},
                                                              {{"--kind", "cpu"}, "--kind"},
                                                              {{"--metric", "joules"}, "--metric"},
                                                              {{"--gate", "time,mood"}, "'mood'"},
                                                              {{"--input", "absent"}, "--input absent"},
                                                              {{"--", "true"}, "command after --"}};
  for (const auto& [options, message] : calls) {
    compare("./score 1", "./score 2", options);
    EXPECT_EQ(status, 2) << message;
    EXPECT_THAT(ran.errors, HasSubstr(message));
  }
  EXPECT_FALSE(fs::exists(folder / "runs"));
  EXPECT_FALSE(fs::exists(folder / "whyslow-out"));
}

}  // namespace
}  // namespace whyslow
