#include <fmt/core.h>

#include "support/failure.h"
#include "support/text.h"
#include "tests/support/testing.h"
#include "workflows/store/run_folder/run.h"
#include "workflows/store/saved/saved_results.h"

namespace whyslow {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Saved : public testing::FolderTest {
 protected:
  void SetUp() override { fs::copy(testing::source_path("tests/collectors/results/fixtures"), folder.path()); }

  // One process of Go's, with repetitions that differ by 0.1%.
  void write_go(const std::string& file, double time, int repetitions = 1, const std::string& cpu = "fast") const {
    std::string text = "cpu: " + cpu + "\n";
    for (int count = 0; count < repetitions; ++count)
      text += fmt::format("BenchmarkSum-8 100 {:.2f} ns/op\n", time * (1 + count * 0.001));
    write_file(folder / file, text);
  }
  Result compare(const std::string& base, const std::string& head) const {
    return compare_saved(std::vector{folder / base}, std::vector{folder / head}, 0.02);
  }
};

TEST_F(Saved, OneValueGivesNoInterval) {
  write_go("base", 100);
  write_go("head", 150);
  const Case entry = compare("base", "head").cases.at(0);
  EXPECT_NEAR(entry.improvement.value_or(0), -0.5, 1e-9);
  EXPECT_EQ(entry.interval, std::nullopt);
  EXPECT_EQ(entry.verdict, Verdict::inconclusive);
  EXPECT_THAT(entry.notes, Contains(HasSubstr("no interval")));
}

TEST_F(Saved, ASizeIsNotTakenForGosSuffix) {
  write_file(folder / "one", "BenchmarkAdd/size-64 9 10 ns/op\nBenchmarkAdd/size-128 9 20 ns/op\n");
  write_file(folder / "two", "BenchmarkAdd/size-64-2 9 15 ns/op\nBenchmarkAdd/size-256-2 9 40 ns/op\n");
  const auto cases = compare("one", "two").cases;
  ASSERT_EQ(cases.size(), 3);
  EXPECT_NEAR(cases[0].improvement.value_or(0), -0.5, 1e-9);
  EXPECT_EQ(cases[1].base->status, Status::missing);
}

TEST_F(Saved, RowsThatMayBeOfDifferentThingsAreNotCompared) {
  const std::string header = "name,iterations,real_time,cpu_time,time_unit\n";
  write_file(folder / "two", header + "a,9,1,1,ns\na,9,50,50,ns\n");
  write_file(folder / "one", header + "a,9,50,50,ns\n");
  EXPECT_EQ(compare("two", "two").cases.at(1).improvement, 0);
  EXPECT_EQ(compare("two", "one").cases.at(0).improvement, std::nullopt);
  write_file(folder / "medians", "Name (time in ns)   Median\n-----\ntest_sum[10]   320.9998\n-----\n");
  EXPECT_THAT(compare("pytest.json", "medians").cases.at(0).notes, Contains(HasSubstr("different statistics")));
}

TEST_F(Saved, OnlySeparateProcessesTripTheGate) {
  for (int run = 0; run < 8; ++run) {
    write_go(fmt::format("base/{}.txt", run), 100 + run * 0.3, 10);
    write_go(fmt::format("head/job {}/out", run), 150 + run * 0.3, 10);
  }
  write_file(folder / "head/notes.md", "nightly\n");
  EXPECT_EQ(run_whyslow({"compare", "base/0.txt", "head/job 0/out", "--fail-on-regression"}).outcome.code, 0);
  EXPECT_THAT(read_result(folder / "whyslow-out").cases.at(0).notes, Contains(HasSubstr("inside one process")));
  EXPECT_EQ(run_whyslow({"compare", "base", "head", "--fail-on-regression"}).outcome.code, 1);
  const Result result = read_result(folder / "whyslow-out");
  EXPECT_EQ(result.cases.at(0).head.value_or(SideScores()).samples.size(), 8);
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("notes.md")));
}

TEST_F(Saved, OneRunInTwoFormatsCountsOnce) {
  sh("mkdir side; cp gbench.json gbench.txt side");
  const Result result = read_saved(std::vector{folder / "side"});
  EXPECT_TRUE(result.cases.at(0).head.value_or(SideScores()).within_process);
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("several formats")));
}

TEST_F(Saved, MatchesJmhsShortNamesAndModes) {
  const Result result = compare("jmh.txt", "jmh.json");
  ASSERT_EQ(result.cases.size(), 3);
  EXPECT_EQ(result.cases[0].better, Better::higher);
  EXPECT_NEAR(result.cases[1].improvement.value_or(1), 0, 1e-4);
  EXPECT_EQ(result.cases[2].head.value_or(SideScores()).status, Status::missing);
}

TEST_F(Saved, MatchesParametersThatASpreadsheetRewroteUnlessSeveralFit) {
  const std::string header = "Benchmark,Mode,Threads,Samples,Score,Unit,Param: size,Param: mode\n";
  const std::string row = "a.B.c,avgt,1,5,10.5,ns/op,";
  write_file(folder / "base", header + row + "1000,fast\n");
  write_file(folder / "head", header + row + "1 000,FAST\n");
  EXPECT_EQ(compare("base", "head").cases.size(), 1);
  EXPECT_THAT(compare("base", "head").cases.at(0).notes, ::testing::Contains(HasSubstr("mode=fast")));
  write_file(folder / "base", header + row + "1000,fast\n" + row + "1000,Fast\n");
  EXPECT_EQ(compare("base", "head").cases.size(), 3);
}

TEST_F(Saved, ParametersOutsideASpreadsheetMatchOnlyExactly) {
  for (const char* version : {"2.1", "2.10"}) {
    write_file(folder / version, fmt::format(R"([{{"benchmark": "a.B.c", "mode": "avgt", "params": {{"lib": "{}"}},
      "primaryMetric": {{"score": 10, "scoreUnit": "ns/op", "rawData": [[10]]}}}}])",
                                             version));
  }
  EXPECT_EQ(compare("2.1", "2.10").cases.size(), 2);
}

TEST_F(Saved, ThreadedTimesAcrossGoogleBenchmarksChangeGetAWarning) {
  for (const char* version : {"v1.8.5", "v1.9.1"}) {
    write_file(folder / version, fmt::format(R"({{"context": {{"library_version": "{}"}}, "benchmarks": [
      {{"name": "BM", "iterations": 8, "real_time": 4, "cpu_time": 4, "threads": 4}}]}})",
                                             version));
  }
  EXPECT_THAT(compare("v1.8.5", "v1.9.1").warnings, ::testing::Contains(HasSubstr("real time")));
}

TEST_F(Saved, SpacesMayGroupDigits) {
  write_file(folder / "sheet", "name;iterations;real_time;cpu_time;time_unit\nsum;9 218;1 234,5;1 200;ns\n");
  EXPECT_EQ(read_saved(std::vector{folder / "sheet"}).cases.at(0).head.value_or(SideScores()).median, 1234.5);
}

TEST_F(Saved, AHeadThatFailsTripsTheGate) {
  write_go("base", 100);
  write_file(folder / "head", "goos: linux\ngoarch: amd64\n--- FAIL: BenchmarkSum\nFAIL\n");
  const Result result = compare("base", "head");
  ASSERT_EQ(result.cases.size(), 1);
  EXPECT_EQ(result.cases[0].verdict, Verdict::failed);
  EXPECT_TRUE(result.cases[0].trips_gate);
}

TEST_F(Saved, RoundedScoresAreNotCalledUnchanged) {
  for (int run = 0; run < 10; ++run)
    write_file(folder / fmt::format("side/{}", run), "test sum ... bench: 2 ns/iter (+/- 0)\n");
  const Case entry = compare("side", "side").cases.at(0);
  EXPECT_EQ(entry.verdict, Verdict::inconclusive);
  EXPECT_THAT(entry.notes, ElementsAre(HasSubstr("too few digits")));
}

TEST_F(Saved, OtherMachinesAndSettingsAreSaid) {
  write_go("base", 100);
  write_go("head", 100, 1, "slow");
  sh("sed -i s/-8/-4/ head");
  EXPECT_THAT(compare("base", "head").warnings, ElementsAre(HasSubstr("cpu (fast and slow)"), HasSubstr("GOMAXPROCS")));
}

TEST_F(Saved, ItsOwnOutputIsAnInput) {
  write_file(folder / "own.json", run_whyslow({"results", "hyperfine.json"}).output);
  const Result result = compare("own.json", "hyperfine.json");
  ASSERT_EQ(result.cases.size(), 2);
  EXPECT_EQ(result.cases[0].improvement, 0);
  EXPECT_THAT(result.warnings, ElementsAre());
}

TEST_F(Saved, ARunThatIsReadIsNotReplaced) {
  ASSERT_TRUE(run_whyslow({"compare", "--base-cmd", "true", "--head-cmd", "true", "--runs", "2"}).outcome.ok());
  const std::string before = read_file(folder / "whyslow-out/result.json");
  sh("cp -r whyslow-out other");
  EXPECT_EQ(run_whyslow({"compare", "whyslow-out", "other"}).outcome.code, 0);
  EXPECT_EQ(run_whyslow({"merge", "whyslow-out", "-o", "whyslow-out"}).outcome.code, 2);
  EXPECT_EQ(read_file(folder / "whyslow-out/result.json"), before);
  EXPECT_TRUE(fs::exists(folder / "whyslow-diff/result.json"));
}

TEST_F(Saved, ProfilesAreSentToDiff) {
  for (const char* name : {"old", "new one"}) {
    ASSERT_TRUE(run_whyslow({"profile", "--kind", "cpu", "-o", name, "--", "true"}).outcome.ok());
  }
  const auto ran = run_whyslow({"compare", "old", "new one"});
  EXPECT_EQ(ran.outcome.code, 2);
  EXPECT_THAT(ran.errors,
              HasSubstr("old holds profiles and no scores. To compare profiles, run: whyslow diff old 'new one'"));
}

TEST_F(Saved, AHugeFileIsRefusedUnread) {
  sh("truncate -s 50G huge");
  EXPECT_THAT(run_whyslow({"results", "huge"}).errors,
              HasSubstr("cannot read huge: File too large. The limit is 1 GiB"));
}

TEST_F(Saved, OneSignalEndsAWaitForInput) {
  // Opening the pipe to write returns once whyslow has opened it to read.
  const std::string script = "mkfifo pipe; " + shell_line({{testing::whyslow_program()}}) +
                             " results pipe & exec 3> pipe; sleep 0.3; kill $!; wait $! || echo $?";
  EXPECT_EQ(sh(script), "143\n");
}

TEST_F(Saved, OtherFilesAreRefused) {
  const auto ran = run_whyslow({"results", "README.md"});
  EXPECT_EQ(ran.outcome.code, 2);
  EXPECT_THAT(ran.errors, HasSubstr("README.md holds no benchmark results in a known format"));
  EXPECT_THAT(
      [&] {
        read_saved(std::vector{folder / "go.txt", folder / "./go.txt"});
      },
      ThrowsMessage<Failure>(HasSubstr("twice")));
}

class Merge : public testing::FolderTest {
 protected:
  void measure_shard(const std::string& shard, const std::string& output) const {
    const auto ran = run_whyslow({"compare", "--base-cmd", "true {n}", "--head-cmd", "true {n}", "--param", "n=1,2,3,4",
                                  "--runs", "2", "--shard", shard, "-o", output});
    ASSERT_EQ(ran.outcome.code, 0) << ran.errors;
  }
};

TEST_F(Merge, ShardsKeepTheErrorBudget) {
  measure_shard("1/2", "one");
  measure_shard("2/2", "two");
  EXPECT_EQ(run_whyslow({"merge", "two", "one", "-o", "all"}).outcome.code, 0);
  const Result result = read_result(folder / "all");
  EXPECT_EQ(result.cases.size(), 4);
  EXPECT_NEAR(result.error_budget.value_or(0), 0.01, 1e-9);
  EXPECT_THAT(result.invocation, HasSubstr("--runs 2 -o one"));
  EXPECT_TRUE(fs::exists(folder / "all/report.html"));
}

TEST_F(Merge, AMissingShardIsReported) {
  measure_shard("2/2", "two");
  EXPECT_EQ(run_whyslow({"merge", "one", "two", "-o", "all"}).outcome.code, 3);
  EXPECT_THAT(read_result(folder / "all").missing_shards, ElementsAre(1));
  EXPECT_THAT(read_file(folder / "all/summary.md"), HasSubstr("Shard 1/2 is missing"));
  EXPECT_THAT(run_whyslow({"merge", "two", "two"}).errors, HasSubstr("both hold shard 2/2"));
}

TEST_F(Merge, KeepsProfilesAndMachinesAndRefusesOtherRevisions) {
  const auto write_part = [&](const std::string& name, const std::string& commit) {
    whyslow::Run run{{.machine = {{"cpu", name}},
                      .error_budget = 0.01,
                      .sides = {{.name = "head", .commit = commit}},
                      .cases = {{.name = name}}}};
    Profile& profile = run.captures[0].head[ProfileKind::cpu].profile = Profile({sample_type::cpu});
    profile.add({profile.push(StackId::root, profile.intern(Frame{profile.intern(name)}))}, 0, 5);
    RunFolderWriter writer(folder / name);
    list_captures(run);
    save_captures(writer, run);
    save_result(writer, run.result);
    writer.commit(run.result);
  };
  write_part("a", "1");
  write_part("b", "1");
  write_part("c", "2");
  EXPECT_THAT(run_whyslow({"merge", "a", "b", "-o", "all"}).output, HasSubstr("up to 2%"));
  EXPECT_EQ(read_file(folder / "all/cases/b/head/cpu.folded"), "b 5\n");
  EXPECT_EQ(read_result(folder / "all").cases.at(1).machine.at("cpu"), "b");
  EXPECT_THAT(run_whyslow({"merge", "a", "c"}).errors, HasSubstr("different revisions"));
}

}  // namespace
}  // namespace whyslow
