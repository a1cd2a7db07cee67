#include "workflows/measure/harness/jmh.h"

#include <cstdlib>

#include "support/failure.h"
#include "support/temporary_folder.h"
#include "support/text.h"
#include "tests/profilers/jvm/profile_sums.h"
#include "tests/support/testing.h"
#include "workflows/measure/harness/jmh_arguments.h"
#include "workflows/measure/harness/jmh_list.h"

namespace whyslow::testing {
namespace {

constexpr const char* kWork = "sample.Modes.work";
constexpr const char* kUnicodeValue = "\u00e9 \U0001f600";

class Jmh : public FolderTest {
 protected:
  harness::Invocation invocation(const harness::Selection& selection = {}) {
    launch::Command command = command_in_folder(words);
    command.output = folder / "stdout";
    command.errors = folder / "stderr";
    return {command, selection, scratches.emplace_back().path()};
  }

  // Stands in for the JVM: notes its arguments, and replays what JMH 1.37 wrote for programs/Modes.java.
  void replay(const std::vector<std::string>& arguments) {
    sh("cp -r " + shell_line(std::array{source_path("tests/profilers/jvm/fixtures").string()}) + "/. .");
    write_file(folder / "org/openjdk/jmh/util/lines/Armor.class", "");
    write_file(folder / "java", R"(#!/bin/sh
printf '%s|' "$@" > arguments
for word; do
  [ "$last" = -rff ] && cp jmh-fork.json "$word"
  case $word in
    -l) printf 'Benchmarks: \nsample.Modes.work\nsample.Modes.rest\nsample.Modes.size\n' ;;
    -XX:StartFlightRecording=*) name=${word##*filename=\"}; gzip -dc jmh-fork.jfr.gz > "${name%\"}/fork.jfr" ;;
  esac
  last=$word
done
[ ! -e console ] || cat console
)");
    fs::permissions(folder / "java", fs::perms::owner_all);
    words = {"./java", "org.openjdk.jmh.Main"};
    words.insert(words.end(), arguments.begin(), arguments.end());
  }

  harness::ProfiledRun profile(const harness::Selection& selection) {
    return jmh->profile(invocation(selection), {.kinds = {kProfileKinds.begin(), kProfileKinds.end()}});
  }

  static void expect_only_measured_work(const harness::ProfiledRun& run, double tolerance) {
    const Profile& wall = run.captures.at(ProfileKind::wall).profile;
    for (const char* other :
         {"sample.Modes.warmingUp", "sample.Modes.beforeIteration", "sample.Modes.beforeInvocation"}) {
      EXPECT_EQ(sum_below(wall, "wall", other), 0) << other;
    }
    EXPECT_GT(elapsed_below(run.captures, "sample.Modes.measured"), 0);
    EXPECT_NEAR(elapsed_below(run.captures, kWork) / run.elapsed_ns, 1, tolerance);
    EXPECT_GT(sleep_of_one_operation(run), 2.5e6);  // Of 5 ms; a busy machine wakes it late.
  }
  static double sleep_of_one_operation(const harness::ProfiledRun& run) {
    return elapsed_below(run.captures, "[sleep]") / run.operations;
  }

  std::vector<std::string> words;
  std::vector<TemporaryFolder> scratches;
  std::unique_ptr<harness::Harness> jmh = harness::make_jmh();
  harness::Selection average{kWork, {{"text", kUnicodeValue}, {"jmh.mode", "avgt"}}};
};

TEST_F(Jmh, ListsEachModeAndParameterAsTheCommandLineOverridesThem) {
  replay({});
  const auto cases = jmh->list_cases(invocation());
  EXPECT_EQ(cases.size(), 8);
  EXPECT_THAT(cases, ::testing::Contains(average));
  replay({"-bm", "ss", "-ptext=x,y"});
  EXPECT_THAT(jmh->list_cases(invocation()), ::testing::ElementsAre(harness::Selection{kWork, {{"text", "x"}}},
                                                                    harness::Selection{kWork, {{"text", "y"}}}));
}

TEST_F(Jmh, ScoresOneForkAndKeepsTheUsersOtherOptions) {
  replay({"Modes", "-f3", "-wi", "2", "-rff", "mine.csv", "-bm=all"});
  const harness::ScoredRun run = jmh->score(invocation(average));
  EXPECT_THAT(read_file(folder / "arguments"), ::testing::StartsWith("org.openjdk.jmh.Main|-wi|2|-bm|avgt|"));
  EXPECT_THAT(read_file(folder / "arguments"),
              ::testing::AllOf(::testing::HasSubstr("|-f|1|"), ::testing::Not(::testing::HasSubstr("mine.csv"))));
  ASSERT_EQ(run.scores.size(), 1);
  EXPECT_NEAR(run.scores[0].value, 36429090, 1);
  EXPECT_EQ(run.usage.at("gc_count"), 0);
  EXPECT_GT(run.usage.at("allocated_bytes"), 0);
}

TEST_F(Jmh, AForkThatThrowsFailsThoughJmhScoresItsEarlierIterations) {
  replay({});
  write_file(folder / "console", R"(# Benchmark mode: Average time, time/op
# Benchmark: sample.Modes.work
# Fork: 1 of 1
Iteration   1: 36429.090 us/op
Iteration   2: <failure>

java.lang.AssertionError: wrong sum
)");
  const harness::ScoredRun run = jmh->score(invocation(average));
  EXPECT_EQ(run.status, Status::crashed);
  EXPECT_EQ(run.detail, "failed in JMH: java.lang.AssertionError: wrong sum");
}

TEST_F(Jmh, WarmsUpInBulkWithTheSelectedBenchmarksThatHaveNoParameters) {
  replay({"Modes", "-e", "skip", "-wm", "BULK"});
  const std::string work = read_file(folder / harness::kJmhListResource);
  const std::string plain = work.substr(0, work.find(" M 1 ")) + " E \n";
  write_file(folder / harness::kJmhListResource, work + replace_all(work, " work ", " size ") +
                                                     replace_all(plain, " work ", " rest ") +
                                                     replace_all(plain, " work ", " skip "));
  jmh->score(invocation(average));
  EXPECT_THAT(read_file(folder / "arguments"),
              ::testing::StartsWith(R"(org.openjdk.jmh.Main|-wm|BULK|-wmb|^\Qsample.Modes.rest\E$|-bm|)"));
}

TEST_F(Jmh, ProfilesOnlyTheMeasurementAndRepeatsTheAnnotatedJvmArguments) {
  replay({});
  const harness::ProfiledRun run = profile(average);
  expect_only_measured_work(run, 0.1);
  EXPECT_NEAR(sleep_of_one_operation(run), 5.5e6, 2e6);
  EXPECT_THAT(read_file(folder / "arguments"),
              ::testing::HasSubstr("|-jvmArgsAppend|-Dneeded=a b|-jvmArgsAppend|-Xmx128m|"));
}

TEST_F(Jmh, IsRecognisedByTheManifestOfAJar) {
  if (std::string_view(WHYSLOW_JAVA).empty()) GTEST_SKIP() << "needs the JDK's jar tool";
  replay({});
  const std::string jar = fs::path(WHYSLOW_JAVA).replace_filename("jar");
  sh(jar + " cfe plain.jar org.openjdk.jmh.Main META-INF && " + jar +
     " cfe own.jar Mine META-INF && cat java plain.jar > run.jar");
  EXPECT_TRUE(harness::is_jmh(command_in_folder({"java", "-Xmx1g", "-jar", "plain.jar"})));
  EXPECT_TRUE(harness::is_jmh(command_in_folder({"java", "-jar", "run.jar"})));
  EXPECT_TRUE(harness::is_jmh(command_in_folder({"java", "-cp", "*", "org.openjdk.jmh.Main"})));
  EXPECT_FALSE(harness::is_jmh(command_in_folder({"java", "-jar", "own.jar"})));
  EXPECT_FALSE(harness::is_jmh(command_in_folder({"java", "-jar", "missing.jar"})));
}

TEST_F(Jmh, WorksWithTheRealOneInEveryMode) {
  const char* class_path = std::getenv("WHYSLOW_TEST_JMH");
  if (class_path == nullptr)
    GTEST_SKIP() << "set WHYSLOW_TEST_JMH to the class path of JMH and its annotation processor";
  sh("javac -proc:full -d out -cp \"$WHYSLOW_TEST_JMH\" " +
     shell_line(std::array{source_path("tests/profilers/jvm/programs/Modes.java").string()}));
  words = {"java", "-cp", std::string(class_path) + ":out", "org.openjdk.jmh.Main", "-t", "2"};
  for (const char* mode : {"thrpt", "avgt", "sample", "ss"}) {
    SCOPED_TRACE(mode);
    harness::ProfiledRun run = profile({kWork, {{"text", mode[0] == 'a' ? "a,b" : kUnicodeValue}, {"jmh.mode", mode}}});
    if (mode[0] == 't') run.operations /= 2;  // Throughput counts the operations of both threads in the same time.
    expect_only_measured_work(run, 0.5);      // Single shots last only a few time slices.
  }
  words.insert(words.end(), {"-jvmArgsAppend", "-Dother=1"});
  const harness::ScoredRun failed = jmh->score(invocation(average));
  EXPECT_EQ(failed.status, Status::crashed);
  EXPECT_THAT(failed.detail, ::testing::HasSubstr("the property is missing"));
}

TEST(JmhArguments, TakeEverySpelling) {
  const std::vector<std::string> words{"-t4", "--wi", "2", "-r=1s", "-jvmArgsApp", "-Da=\"b c\" -ea", "Parse", "-l"};
  const harness::JmhArguments arguments(words);
  EXPECT_EQ(shell_line(arguments.words()), R"(-t 4 -wi 2 -r 1s -jvmArgsAppend '-Da="b c" -ea' Parse -l)");
  EXPECT_THAT(harness::jvm_arguments_in(arguments.values("jvmArgsAppend")), ::testing::ElementsAre("-Da=b c", "-ea"));
}

TEST(JmhList, RefusesEveryCutOfALineBeforeItsParametersEnd) {
  const std::string line = read_file(source_path("tests/profilers/jvm/fixtures/META-INF/BenchmarkList"));
  harness::JmhBenchmarks benchmarks;
  for (std::size_t size = 1; size < line.find(" U "); ++size) {
    EXPECT_THROW(harness::add_jmh_list(line.substr(0, size), "a.jar", true, benchmarks), Failure) << size;
  }
  harness::add_jmh_list(replace_all(line, "\n", "\r\n"), "a.jar", true, benchmarks);
  EXPECT_THAT(benchmarks.at(kWork).params.at("text"), ::testing::ElementsAre("a,b", kUnicodeValue));
}

}  // namespace
}  // namespace whyslow::testing
