#include <csignal>

#include "tests/end_to_end/faults/diagnosis.h"

namespace whyslow {
namespace {

using ::testing::HasSubstr;

class Signals : public Faults, public ::testing::WithParamInterface<int> {};

TEST_P(Signals, LeaveNoProcessAndKeepThePreviousResults) {
  expect_right_answer(diagnosis());
  const std::string results = read_file(folder / "whyslow-out/result.json");
  for (const char* stage : {"build", "measure", "profile"}) {
    SCOPED_TRACE(stage);
    sh(fmt::format("echo '// {}' >> bench.c", stage));  // So that the head is built again.
    const std::string checkout = sh("git status --porcelain; git stash list; git worktree list; git diff");
    fs::remove(home / "pid");
    launch::Command command = diagnosis(fmt::format("export HANG={}", stage));
    command.output = command.errors = home / "log";
    launch::Process whyslow(command);
    whyslow.release();
    ASSERT_TRUE(becomes_true([&] { return try_read_file(home / "pid").value_or("").ends_with('\n'); }))
        << read_file(home / "log");
    const pid_t daemon = std::stoi(read_file(home / "pid"));

    kill(whyslow.pid(), GetParam());
    const launch::Outcome outcome = whyslow.wait();
    EXPECT_EQ(outcome.end, launch::Outcome::End::signalled);
    EXPECT_EQ(outcome.code, GetParam());
    EXPECT_TRUE(becomes_true([&] { return kill(daemon, 0) != 0; }));
    EXPECT_TRUE(GetParam() == SIGKILL || fs::is_empty(home / "tmp"));
    EXPECT_EQ(read_file(folder / "whyslow-out/result.json"), results);
    EXPECT_EQ(sh("git status --porcelain; git stash list; git worktree list; git diff"), checkout);
  }
  if (GetParam() != SIGKILL) return;
  sh(fmt::format("find {} -mindepth 1 -maxdepth 1 -exec touch -d '1 minute ago' {{}} +", (home / "tmp").string()));
  expect_right_answer(diagnosis());
  EXPECT_TRUE(fs::is_empty(home / "tmp"));
}

INSTANTIATE_TEST_SUITE_P(Of, Signals, ::testing::Values(SIGINT, SIGTERM, SIGKILL));

TEST_F(Faults, InterruptedProfileKeepsItsSamples) {
  launch::Command command = command_in_folder(
      {testing::whyslow_program(), "profile", "--", "sh", "-c", "sleep 0.2; touch ready; exec sleep 100"});
  command.output = command.errors = home / "log";
  launch::Process whyslow(command);
  whyslow.release();
  ASSERT_TRUE(becomes_true([&] { return fs::exists(folder / "ready"); }));
  kill(whyslow.pid(), SIGINT);
  EXPECT_EQ(whyslow.wait().code, SIGINT);
  EXPECT_THAT(read_file(folder / "whyslow-out/wall.folded"), HasSubstr("[sleep]"));
}

TEST_F(Faults, CleanUpRunsAfterAnInterrupt) {
  const launch::Captured ran = run_whyslow(
      {"compare", "--base-cmd", "true", "--head-cmd", "true", "--cleanup", "rm borrowed; sleep 2", "--setup",
       "touch borrowed; kill -INT $(cut -d ' ' -f 4 /proc/$PPID/stat); sleep 1.5; touch borrowed"});
  EXPECT_EQ(ran.outcome.code, SIGINT);
  EXPECT_FALSE(fs::exists(folder / "borrowed"));
}

}  // namespace
}  // namespace whyslow
