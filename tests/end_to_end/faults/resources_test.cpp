#include "tests/end_to_end/faults/diagnosis.h"

namespace whyslow {
namespace {

using ::testing::HasSubstr;

TEST_F(Faults, LowLimitsNoHomeAndAnotherLocale) {
#ifdef WHYSLOW_SANITIZED
  const std::string address_space = "unlimited";  // A sanitizer reserves terabytes.
#else
  const std::string address_space = "600000";
#endif
  expect_right_answer(diagnosis("ulimit -n 64; ulimit -l 0; ulimit -v " + address_space +
                                "; export HOME=/proc/none LC_ALL=de_DE.UTF-8; unset XDG_CACHE_HOME"));
}

TEST_F(Faults, OutputThatCannotBeWrittenStillLeavesTheRunFolder) {
  for (const std::string before : {"exec >/dev/full", "mkfifo ../$$; true <../$$ & exec >../$$; wait; rm ../$$"}) {
    fs::remove_all(folder / "whyslow-out");
    const launch::Captured ran = launch::capture(diagnosis(replace_all(before, "..", "\"$HOME\"")));
    EXPECT_EQ(ran.outcome.code, 2) << before;
    EXPECT_THAT(ran.errors, HasSubstr("standard output"));
    EXPECT_THAT(read_file(folder / "whyslow-out/result.json"), HasSubstr("regressed"));
  }
}

TEST_F(Faults, MissingDebugInformationIsSaid) {
  sh("gcc -O2 bench.c -o plain");
  EXPECT_THAT(
      run_whyslow({"diagnose", "--base-cmd", "true", "--head-cmd", "./plain", "--runs", "1", "--kind", "cpu"}).errors,
      HasSubstr("plain has no debug information"));
}

TEST_F(Faults, TwoRunsShareOneCache) {
  std::jthread other([&] { expect_right_answer(diagnosis("", "-o \"$HOME/other\"")); });
  expect_right_answer(diagnosis());
}

TEST_F(Faults, GigabytesOfOutputLeaveASmallLog) {
  const launch::Captured ran =
      run_whyslow({"compare", "--base-cmd", "true", "--head-cmd", "head -c 1G /dev/zero", "--runs", "1"});
  EXPECT_TRUE(ran.outcome.ok()) << ran.errors;
  EXPECT_LT(fs::file_size(folder / "whyslow-out/logs/head.stdout.log"), 50'000'000);
}

class OwnMounts : public Faults {
 protected:
  void SetUp() override {
    if (!launch::capture({.words = launch::shell("unshare -rm mount -t tmpfs none /dev/shm")}).outcome.ok())
      GTEST_SKIP() << "this machine does not let a user make mounts of their own";
    Faults::SetUp();
  }

  launch::Command with_mounts(const std::string& before, const std::string& after = "") const {
    launch::Command command = diagnosis("set -e; " + before, after);
    command.words.insert(command.words.begin(), {"unshare", "-rm"});
    return command;
  }
};

TEST_F(OwnMounts, NoSharedMemoryFolderAndAReadOnlyHome) {
  fs::create_directory(home / "user");
  expect_right_answer(with_mounts(R"(export HOME=$HOME/user; unset XDG_CACHE_HOME
    mount -t tmpfs -o ro none "$HOME"; mount -t tmpfs -o ro none /dev/shm)"));
}

TEST_F(OwnMounts, AFullDiskIsNamedAndNeverBlamedOnTheBenchmark) {
  const std::pair<std::string, int> places_and_kilobytes[] = {
      {"OUT", 4}, {"OUT", 24}, {"OUT", 48}, {"OUT", 200}, {"TMPDIR", 4}, {"XDG_CACHE_HOME", 4}, {"XDG_CACHE_HOME", 40}};
  fs::create_directory(home / "small");
  for (const auto& [place, kilobytes] : places_and_kilobytes) {
    SCOPED_TRACE(fmt::format("{} with {} kB", place, kilobytes));
    const launch::Captured ran = launch::capture(with_mounts(
        fmt::format(R"(OUT=.; export {0}=$HOME/small; mount -t tmpfs -o size={1}k none "${0}")", place, kilobytes),
        R"(-o "$OUT/whyslow-out")"));
    EXPECT_EQ(ran.outcome.code, 2);
    EXPECT_THAT(ran.errors, HasSubstr("No space left"));
    EXPECT_FALSE(contains(ran.errors, "failed")) << ran.errors;
  }
}

}  // namespace
}  // namespace whyslow
