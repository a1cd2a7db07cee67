#include <sys/wait.h>

#include <csignal>

#include "support/failure.h"
#include "tests/support/testing.h"
#include "workflows/store/run_folder/run.h"

namespace whyslow {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Writer : public testing::FolderTest {
 protected:
  void write_run(const std::string& name, const std::string& extra_file, Status status = Status::ok) const {
    RunFolderWriter writer(out);
    writer.write(extra_file, name);
    const Result result{.cases = {{.name = name, .head = SideScores{.status = status}}}};
    save_result(writer, result);
    writer.commit(result);
  }
  std::string files() const { return sh("cd out; find . -mindepth 1 ! -name '.*' | LC_ALL=C sort | xargs"); }
  std::string name_in(const fs::path& below = {}) const { return read_result(out / below).cases.at(0).name; }

  fs::path out = folder / "out";
};

TEST_F(Writer, RemovesStaleFilesAndKeepsTheUsers) {
  write_run("first", "cases/a/cpu.svg");
  sh("echo mine > out/cases/notes.txt");
  write_run("second", "head/cpu.svg");
  EXPECT_EQ(files(), "./cases ./cases/notes.txt ./head ./head/cpu.svg ./result.json\n");
  EXPECT_EQ(name_in(), "second");
}

TEST_F(Writer, GivesAFileItsNameOnlyOnceAllPiecesAreThere) {
  RunFolderWriter writer(out);
  writer.write_in_pieces("head/cpu.folded", [&](const auto& append) {
    append("a 1\n");
    EXPECT_FALSE(fs::exists(out / kUnfinishedFolder / "head/cpu.folded"));
    append("b 2\n");
  });
  writer.commit({});
  EXPECT_EQ(files(), "./head ./head/cpu.folded\n");
  EXPECT_EQ(read_file(out / "head/cpu.folded"), "a 1\nb 2\n");
}

TEST_F(Writer, RefusesAUsersFileBeforeAnyWork) {
  sh("mkdir out; echo mine > out/summary.md");
  EXPECT_THAT([&] { RunFolderWriter{out}; }, ThrowsMessage<Failure>(HasSubstr("out/summary.md is in the way")));
  EXPECT_EQ(sh("ls -A out; cat out/summary.md"), "summary.md\nmine\n");
}

TEST_F(Writer, TreatsAnEditedFileAsTheUsers) {
  write_run("first", "summary.md");
  sh("printf FIRST > out/summary.md");
  EXPECT_THROW(write_run("second", "summary.md"), Failure);
  EXPECT_EQ(read_file(out / "summary.md"), "FIRST");
}

TEST_F(Writer, KeepsBothRunsWhenAUsersFileTurnsUpLate) {
  write_run("first", "cpu.svg");
  sh("mkdir -p out/cases/a; echo mine > out/cases/a/cpu.svg");
  EXPECT_THROW(write_run("second", "cases/a/cpu.svg"), Failure);
  EXPECT_EQ(name_in(), "first");
  EXPECT_EQ(name_in("unfinished-run"), "second");
  EXPECT_EQ(read_file(out / "cases/a/cpu.svg"), "mine\n");
}

TEST_F(Writer, FollowsNoLinkOutOfTheFolder) {
  write_run("first", "cases/a/cpu.svg");
  sh("mv out/cases kept; ln -s ../kept out/cases");
  write_run("second", "cpu.svg");
  EXPECT_EQ(read_file(folder / "kept/a/cpu.svg"), "first");
}

TEST_F(Writer, RefusesAFolderThatCannotBeWritten) {
  sh("touch file");
  EXPECT_THAT([&] { RunFolderWriter{folder / "file/out"}; },
              ThrowsMessage<Failure>(HasSubstr("cannot write to the output folder")));
}

TEST_F(Writer, RefusesASecondRunAtOnce) {
  RunFolderWriter first(out);
  save_result(first, {.cases = {{.name = "first"}}});
  EXPECT_THAT([&] { RunFolderWriter{out}; }, ThrowsMessage<Failure>(HasSubstr("another whyslow")));
  first.commit({});
  EXPECT_EQ(name_in(), "first");
}

TEST_F(Writer, LeavesNothingAfterARunThatCollectedNothing) {
  { const RunFolderWriter writer(out); }
  EXPECT_FALSE(fs::exists(out));
}

TEST_F(Writer, KeepsTheResultsAndTheLogsOfAKilledRun) {
  write_run("first", "cpu.svg");
  if (const pid_t child = fork(); child != 0) {
    waitpid(child, nullptr, 0);
  } else {
    const RunFolderWriter writer(out);
    write_file(writer.logs() / "build.log", "so far");
    raise(SIGKILL);
  }
  EXPECT_EQ(name_in(), "first");
  EXPECT_EQ(read_file(out / "unfinished-run/logs/build.log"), "so far");
  write_run("second", "cpu.svg");
  EXPECT_EQ(files(), "./cpu.svg ./result.json\n");
}

TEST_F(Writer, KeepsAUsersFileAmongThoseOfAnAbandonedRun) {
  RunFolderWriter(out).write("cpu.svg", "so far");
  sh("echo mine > out/unfinished-run/notes.txt");
  EXPECT_THROW(write_run("next", "cpu.svg"), Failure);
  EXPECT_EQ(read_file(out / "unfinished-run/notes.txt"), "mine\n");
}

TEST_F(Writer, KeepsTheLastGoodResultsThroughFailedRuns) {
  write_run("good", "cpu.svg");
  write_run("bad", "cpu.svg", Status::crashed);
  write_run("worse", "cpu.svg", Status::timeout);
  EXPECT_EQ(name_in(), "worse");
  EXPECT_EQ(name_in("previous-run"), "good");
  write_run("fixed", "cpu.svg");
  EXPECT_EQ(files(), "./cpu.svg ./result.json\n");
}

TEST_F(Writer, KnowsTheFilesThatAnOlderReleaseListed) {
  write_file(out / ".whyslow-files",
             "# The files that whyslow wrote here. It replaces or removes no others.\n"
             "85944171f73967e8 cpu.svg\n85944171f73967e8 edited.svg");
  write_file(out / "cpu.svg", "foobar");
  write_file(out / "edited.svg", "mine");
  write_run("next", "wall.svg");
  EXPECT_EQ(files(), "./edited.svg ./result.json ./wall.svg\n");
}

TEST_F(Writer, KeepsItsListOfFilesBounded) {
  for (int run = 0; run < 400; ++run) write_run(std::to_string(run), "cpu.svg");
  EXPECT_LT(std::ranges::count(read_file(out / ".whyslow-files"), '\n'), 2100);
  EXPECT_EQ(files(), "./cpu.svg ./result.json\n");
}

TEST_F(Writer, HidesFromGitItsOwnFilesOnly) {
  sh("git init -q .");
  write_run("own folder", "cpu.svg");
  EXPECT_EQ(sh("git status --porcelain -uall; rm -r out; git init -q out; touch out/mine"), "");
  write_run("shared folder", "head/cpu.svg");
  EXPECT_EQ(sh("cd out; touch head/later; git status --porcelain -uall"), "?? head/later\n?? mine\n");
  sh("echo build > out/.gitignore");
  write_run("the user's rules", "cpu.svg");
  EXPECT_EQ(read_file(out / ".gitignore"), "build\n");
}

}  // namespace
}  // namespace whyslow
