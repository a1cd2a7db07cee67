#include "profilers/launch/process.h"

#include <csignal>

#include "support/failure.h"
#include "tests/support/testing.h"

namespace whyslow::launch {
namespace {

using namespace std::chrono_literals;
using Launch = testing::FolderTest;

TEST_F(Launch, KeepsOutputAndStatus) {
  const Captured ran =
      capture({.words = shell("echo $WORD; echo bad >&2; cat; exit 7"), .environment = {{"WORD", "a"}}});
  EXPECT_EQ(ran.output, "a\n");
  EXPECT_EQ(ran.errors, "bad\n");
  EXPECT_EQ(ran.outcome.describe(), "exited with status 7");
  EXPECT_EQ(run({.words = shell("kill -SEGV $$")}).describe(), "was killed by SIGSEGV");
}

TEST_F(Launch, MissingProgramIsNotAFailingOne) {
  sh("touch bench");
  EXPECT_THAT([&] { run(command_in_folder({"bench"})); },
              ::testing::ThrowsMessage<Failure>(::testing::HasSubstr("Did you mean ./bench?")));
}

TEST_F(Launch, TimeoutEndsDaemonsThatIgnoreSignals) {
  Command command = command_in_folder(shell("trap '' TERM; (setsid sleep 100 & echo $! > pid); sleep 100"));
  command.timeout = 1s;
  EXPECT_EQ(run(command).end, Outcome::End::timed_out);
  EXPECT_NE(kill(std::stoi(read_file(folder / "pid")), 0), 0);
}

TEST_F(Launch, PeakMemoryIsTheCommandsOwn) {
  const std::string ballast(200 << 20, 'x');
  EXPECT_LT(run({.words = {"true"}}).usage.peak_memory_bytes, ballast.size() / 20);
}

TEST_F(Launch, AddressesCanBeKeptRandom) {
  Command command{.words = {"setarch", "-R", "true"}};
  if (!capture(command).outcome.ok()) GTEST_SKIP() << "this machine refuses it by itself";
  command.keep_address_randomization = true;
  EXPECT_FALSE(capture(command).outcome.ok());
}

TEST_F(Launch, HugeLogKeepsItsStartAndEnd) {
  Command command{.words = shell("echo first; head -c 200000000 /dev/zero; echo last")};
  command.output = command.errors = folder / "log";
  ASSERT_TRUE(run(command).ok());
  const std::string log = read_file(command.output);
  EXPECT_LT(log.size(), 40'000'000U);
  EXPECT_TRUE(log.starts_with("first\n"));
  EXPECT_TRUE(log.ends_with("last\n"));
}

}  // namespace
}  // namespace whyslow::launch
