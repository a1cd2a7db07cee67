#include <csignal>

#include "support/text.h"
#include "tests/support/testing.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The benchmark reports the sum of the files cost-*, so that no test depends on the machine's load.
class BisectCommand : public testing::FolderTest {
 protected:
  void SetUp() override {
    write_file(folder / "bench", R"(#!/bin/sh
test -e hang && exec sleep 100
test -e bench.sh && . ./bench.sh
total=0
for file in cost-*; do read cost < $file; total=$((total + cost)); done
echo "BenchmarkWork 1 $((total * 1000 + $$ % 50)) ns/op $total B/op"
)");
    commits("chmod +x bench; git init -q -b main; echo 100 > cost-a; commit start; git tag start");
  }

  void commits(const std::string& script) const {
    sh(R"(commit() { echo "$1" > "note-$1"; git add -A; git commit -qm "$1"; }
          idle() { for name in "$@"; do commit "$name"; done; }
       )" +
       script);
  }

  std::vector<std::string> bisect_call() const {
    return {"bisect",    "--base", "start",   "--kind", "cpu", "--budget", "1s",
            "--timeout", timeout,  "--build", build,    "--",  "./bench"};
  }

  std::vector<std::string> culprits(int status = 0) {
    const auto ran = run_whyslow(bisect_call());
    EXPECT_EQ(ran.outcome.code, status) << ran.errors;
    log = ran.errors;
    result = read_result(folder / "whyslow-out");
    std::vector<std::string> subjects;
    for (const Culprit& culprit : result.culprits.value_or(std::vector<Culprit>{{"", "no list"}}))
      subjects.push_back(culprit.subject);
    return subjects;
  }

  std::string build = "test ! -e broken";
  std::string timeout = "1m";
  std::string log;
  Result result;
};

TEST_F(BisectCommand, FindsTwoStepsOneOfThemInsideAMergedBranch) {
  commits(R"(idle a b; git checkout -q -b topic; idle c; echo 60 > cost-b; commit large; idle d; git checkout -q main
    touch broken; idle e f; rm broken; idle g; git merge -q --no-ff -m merge topic; idle h
    echo 20 > cost-c; commit small; idle i)");
  EXPECT_THAT(culprits(), ElementsAre("large", "small")) << log;
  EXPECT_THAT(log, ::testing::Not(HasSubstr("more changed")));  // B/op changed too, but is the same case.
  ASSERT_EQ(std::ranges::count(result.cases, false, &Case::secondary), 2);
  EXPECT_NEAR(result.cases[0].improvement.value_or(0), -0.6, 0.01);
  EXPECT_EQ(result.sides.at(0).subject, "c");
  EXPECT_EQ(result.sides.at(1).commit + "\n", sh("git rev-parse topic^"));
}

TEST_F(BisectCommand, WarnsOfAnEditedBenchmarkOnlyWhereTheCulpritEditedIt) {
  commits("touch library.c bench.sh; commit sources; echo 60 > cost-b; commit slow");
  EXPECT_THAT(culprits(), ElementsAre("slow"));
  EXPECT_THAT(log, HasSubstr("bench.sh differs"));
  EXPECT_THAT(result.warnings, ::testing::Not(Contains(HasSubstr("bench.sh differs"))));
}

TEST_F(BisectCommand, BlamesNothingWhereNothingChanged) {
  commits("idle a b c");
  EXPECT_THAT(culprits(), ElementsAre());
  EXPECT_EQ(result.cases.at(0).verdict, Verdict::unchanged);
}

TEST_F(BisectCommand, SaysWhenTheCulpritMayBeABrokenCommit) {
  commits("idle a; touch broken; echo 50 > cost-b; commit hidden; rm broken; commit repaired; idle b");
  EXPECT_THAT(culprits(), ElementsAre("repaired"));
  EXPECT_THAT(result.warnings, Contains(HasSubstr("could not be built")));
  EXPECT_THAT(read_file(folder / "whyslow-out/result.json"), HasSubstr(std::string(trim(sh("git rev-parse HEAD~2")))));
}

TEST_F(BisectCommand, BlamesUncommittedChanges) {
  commits("idle a b; echo 150 > cost-a");
  EXPECT_THAT(culprits(), ElementsAre("uncommitted changes"));
}

TEST_F(BisectCommand, TreatsATimeoutAsSlow) {
  commits("idle a; touch hang; commit hangs");
  timeout = "1s";
  EXPECT_THAT(culprits(3), ElementsAre("hangs"));
}

TEST_F(BisectCommand, ResumesAfterItWasKilled) {
  commits("idle a b c d; echo 50 > cost-b; commit slow; idle e f g");
  // The second step's build, which is the fourth, hangs.
  build = R"(echo >> "$HOME/builds"; test $(wc -l < "$HOME/builds") != 4 || exec sleep 100)";
  std::vector<std::string> words = bisect_call();
  words.insert(words.begin(), testing::whyslow_program());
  launch::Command command = command_in_folder(words);
  command.output = command.errors = home / "log";
  {
    launch::Process first(command);
    first.release();
    while (try_read_file(home / "builds").value_or("").size() < 4)
      ASSERT_FALSE(first.wait_for(std::chrono::milliseconds(20)));
    kill(first.pid(), SIGKILL);
    first.wait();
  }
  EXPECT_THAT(culprits(), ElementsAre("slow"));
  EXPECT_THAT(log, HasSubstr("resuming"));
  EXPECT_THAT(log, ::testing::Not(HasSubstr("warming up")));
  EXPECT_EQ(sh("ls \"$XDG_CACHE_HOME/whyslow/bisections\"; git status --porcelain"), "");
}

TEST_F(BisectCommand, RefusesEndsInTheWrongOrder) {
  commits("idle a");
  const auto ran = run_whyslow({"bisect", "--base", "main", "--head", "start", "--", "./bench"});
  EXPECT_EQ(ran.outcome.code, 2);
  EXPECT_THAT(ran.errors, HasSubstr("Swap --base and --head"));
}

}  // namespace
}  // namespace whyslow
