#include <fmt/core.h>

#include "support/failure.h"
#include "support/json/json_input.h"
#include "support/text.h"
#include "tests/support/testing.h"
#include "workflows/store/history/record.h"
#include "workflows/store/history/rerun.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow::history {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Records, KeepAnyTextAndNoticeACut) {
  const Record record{
      .commit = "abc", .subject = "a\tb\\n\r\n\xff", .entries = {{.name = "x\ty", .status = "ok", .median = 0.1}}};
  const std::string text = to_text(record);
  const Record read = parse_record(replace_all(text, "\n", "\r\n"), "file");
  EXPECT_EQ(read.subject, record.subject);
  EXPECT_EQ(to_text(read), text);
  for (std::size_t length = 0; length + 1 < text.size(); ++length)
    EXPECT_THROW(parse_record(text.substr(0, length), "file"), Failure);
}

// Files like this one exist, so it must open in every release.
TEST(Records, IgnoreLinesAndColumnsOfLaterReleases) {
  const Record record =
      parse_record("whyslow-history\t1\nlater\tx\ncase\ta\ttime\tns/op\tlower\tw\t\tok\t5\t4 6\tlater\nend\n", "file");
  EXPECT_EQ(record.entries.at(0).median, 5);
  EXPECT_EQ(record.entries.at(0).samples, "4 6");
  EXPECT_THROW(parse_record("whyslow-history\t2\nend\n", "file"), Failure);
}

TEST(BisectCommand, KeepsTheWorkloadAndDropsTheRest) {
  const Result result{
      .invocation =
          "whyslow compare --base=main -o out --build 'make all' --shard 1/2 --suite=core -- ./bench --base 1",
      .sides = {{}}};
  EXPECT_EQ(
      bisect_command("a", "b", "sum[8] n=1", rerun_line(result)),
      R"(whyslow bisect --base a --head b --filter '^sum\[8\] n=1$' --build 'make all' --suite=core -- ./bench --base 1)");
}

TEST(BisectCommand, LeavesTheBenchmarksToASuiteFile) {
  const auto rerun = [](const std::string& call) {
    return rerun_line({.invocation = call, .sides = {{.command = "./b"}}});
  };
  EXPECT_EQ(rerun("whyslow diagnose"), "");
  EXPECT_EQ(rerun("whyslow compare --config x.toml --runs 9"), "--config x.toml");
  EXPECT_EQ(rerun("whyslow compare --base-cmd ./a --head-cmd ./b"), "-- ./b");
  EXPECT_EQ(rerun("whyslow compare monday tuesday"), "-- ./b");
  EXPECT_EQ(rerun("whyslow compare -o out monday tuesday"), "-- ./b");
}

class History : public testing::FolderTest {
 protected:
  void SetUp() override {
    sh("git init -q -b main .; for n in $(seq 0 11); do GIT_COMMITTER_DATE=2026-01-01T00:00:00Z git commit -q "
       "--allow-empty -m \"<b>$n\"; git tag c$n; done");
  }
  void write_scores(const std::string& file, double time, const std::string& cpu = "fast") const {
    write_file(folder / file, fmt::format("cpu: {}\nBenchmarkSum<i> 100 {} ns/op\n", cpu, time));
  }
  std::string history(std::vector<std::string> words) const {
    words.insert(words.begin(), "history");
    const auto ran = run_whyslow(words);
    EXPECT_EQ(ran.outcome.code, 0) << ran.errors;
    return ran.output;
  }
  void add(int commit, double time, const std::string& cpu = "fast") const {
    write_scores("scores", time, cpu);
    history({"add", "scores", "--commit", fmt::format("c{}", commit)});
  }
  std::string hash(const std::string& revision) const { return std::string(trim(sh("git rev-parse " + revision))); }
  std::size_t count_in_json(const char* list) const {
    return JsonDocument(history({"show", "--json"}), "output").root()[list].items().size();
  }

  const std::string program = shell_line(std::vector<std::string>{testing::whyslow_program()});
};

TEST_F(History, FindsTheCommitWhateverTheOrderOfAdding) {
  for (const int commit : {11, 3, 7, 0, 5, 9, 1, 6, 10, 2, 8, 4})
    add(commit, (commit < 7 ? 100 : 130) + commit % 3 * 0.5);
  const JsonDocument shown(history({"show", "--json"}), "output");
  const auto changes = shown.root()["series"].items().at(0)["changes"].items();
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0]["verdict"].text(), "regressed");
  EXPECT_NEAR(changes[0]["improvement"].number(), -0.3, 0.01);
  EXPECT_THAT(history({"show", "-o", "page.html"}),
              HasSubstr(fmt::format("whyslow bisect --base {} --head {}", hash("c6"), hash("c7"))));
  const std::string page = read_file(folder / "page.html");
  EXPECT_THAT(page, HasSubstr("&lt;b&gt;7"));
  EXPECT_THAT(page, Not(HasSubstr("<i>")));
}

TEST_F(History, AnotherMachineStartsANewSeries) {
  for (int commit = 0; commit < 12; ++commit)
    add(commit, (commit < 6 ? 100 : 200) + commit * 0.01, commit < 6 ? "fast" : "slow");
  EXPECT_EQ(count_in_json("series"), 2);
  EXPECT_THAT(history({"show"}), HasSubstr("No steps"));
}

TEST_F(History, AddingTwiceChangesNothing) {
  write_scores("scores", 100);
  history({"add", "scores"});
  const std::string before = sh("cksum whyslow-history/*/*; git commit -q --allow-empty -m later");
  EXPECT_THAT(history({"add", "scores"}), HasSubstr("already there"));
  EXPECT_EQ(sh("cksum whyslow-history/*/*"), before);
}

TEST_F(History, WritersAtOnceAndBranchesLoseNothing) {
  for (int commit = 0; commit < 8; ++commit) write_scores(fmt::format("{}.txt", commit), 100 + commit);
  sh("add() { for n; do " + program +
     R"( history add $n.txt --commit c$n & done; wait; git add whyslow-history; git commit -qm add; }
      git checkout -q -b other; add 0 1 2 3 4 4
      git checkout -q main; add 4 5 6 7
      git merge -q --no-edit other)");
  EXPECT_EQ(count_in_json("revisions"), 8);
}

TEST_F(History, ADamagedRecordIsSaidAndCanBeAddedAgain) {
  add(0, 100);
  sh("truncate -s 60 whyslow-history/scores/*");
  add(1, 101);
  EXPECT_THAT(history({"show"}), HasSubstr("is cut short; it is left out"));
  add(0, 100);
  EXPECT_EQ(count_in_json("revisions"), 2);
}

TEST_F(History, TheNextAddRemovesWhatAKilledOneLeft) {
  ASSERT_TRUE(run_whyslow({"profile", "-o", "run", "--", "sleep", "0.01"}).outcome.ok());
  write_scores("scores", 100);
  // The kernel kills it at its first write past 512 bytes: of a profile, and then of a record.
  const std::string long_label(600, 'x');
  for (const std::string& operands : {std::string("run"), "scores --machine " + long_label}) {
    sh(fmt::format("(ulimit -f 1; exec {} history add {} >/dev/null 2>&1) || true", program, operands));
    EXPECT_NE(sh("find whyslow-history -name '*.tmp'"), "");
    history({"add", "scores"});
    EXPECT_EQ(sh("find whyslow-history -type f ! -name '*.tsv'"), "");
  }
  EXPECT_EQ(count_in_json("revisions"), 1);
}

TEST_F(History, AProfileHasNoScoreAndIsDiffedOnlyWithItsOwnCase) {
  const auto add_profile = [&](const std::string& label, const std::string& seconds) {
    EXPECT_TRUE(run_whyslow({"profile", "-o", "run", "--", "sleep", seconds}).outcome.ok());
    return run_whyslow({"history", "add", "run", "--commit", label}).output;
  };
  EXPECT_THAT(add_profile("monday", "0.02"), ::testing::HasSubstr("0 scores and profiles"));
  add_profile("tuesday", "0.03");
  EXPECT_THAT(run_whyslow({"history", "diff", "monday", "tuesday"}).errors,
              ::testing::HasSubstr("no case was profiled at both"));
  add_profile("tuesday", "0.02");
  add_profile("tuesday", "0.04");
  EXPECT_THAT(run_whyslow({"history", "diff", "monday", "tuesday"}).output, ::testing::HasSubstr("sleep 0.02"));
}

TEST_F(History, DiffsStoredProfilesWithoutARerun) {
  sh("for delay in 0.01 0.01 0.15; do echo \"exec sleep $delay # $((n = n + 1))\" > bench; git add bench; git commit "
     "-qm $delay; done");
  sh(program + " diagnose --base HEAD~1 --head HEAD --runs 6 --kind wall -o run -- sh bench");
  EXPECT_THAT(history({"add", "run"}), HasSubstr("1 score and profiles of " + hash("HEAD~1").substr(0, 7)));
  EXPECT_THAT(history({"add", "run"}), Not(HasSubstr("added")));
  sh("rm -r run bench");
  history({"diff", "HEAD~1", "HEAD", "-o", "diffed"});
  const Case entry = read_result(folder / "diffed").cases.at(0);
  EXPECT_LT(entry.improvement.value_or(0), 0);
  EXPECT_TRUE(fs::exists(folder / "diffed/wall.diff.svg"));
  EXPECT_THAT(run_whyslow({"history", "diff", "c1", "HEAD"}).errors, HasSubstr("has no profiles of"));
}

}  // namespace
}  // namespace whyslow::history
