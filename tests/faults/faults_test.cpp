// Whole diagnoses in bad conditions: nothing is lost, no result is wrong, and no process stays.

#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "support/text.h"
#include "tests/support/testing.h"

namespace whyslow {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

// In the stage that HANG names, it becomes a daemon that ignores SIGTERM, notes its pid, and never ends.
constexpr std::string_view kBenchmark = R"(
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((noipa)) int wait_for_device(void) { return usleep(MICROSECONDS) + 1; }

int main(int count, char** words) {
  const char *preload = getenv("LD_PRELOAD"), *hang = getenv("HANG"), *secret = getenv("SECRET");
  const char* stage = count > 1 ? words[1] : !getenv("WHYSLOW_RING") ? "measure" : strstr(preload, "full") ? "profile" : "";
  if (hang && strcmp(hang, stage) == 0) {
    signal(SIGTERM, SIG_IGN);
    if (fork() == 0) fprintf(fopen(getenv("PID_FILE"), "w"), "%d\n", setsid()), fflush(0);
    for (;;) pause();
  }
  char* volatile on_stack = strcpy(alloca(99), secret ? secret : "");
  free(strdup(on_stack));
  return getchar() == EOF && wait_for_device() ? 0 : 1;
})";

template <typename Condition>
bool becomes_true(Condition condition) {
  for (int tries = 0; tries < 6000 && !condition(); ++tries) std::this_thread::sleep_for(10ms);
  return condition();
}

class Faults : public testing::FolderTest {
 protected:
  void SetUp() override {
    write_file(folder / "bench.c", replace_all(std::string(kBenchmark), "MICROSECONDS", "10000"));
    sh("git init -q && git add . && git commit -qm base && sed -i s/10000/60000/ bench.c");
    fs::create_directory(home / "tmp");
  }

  // A shell line that runs the diagnosis after `before`.
  launch::Command diagnosis(const std::string& before = "", const std::string& after = "") const {
    launch::Command command = command_in_folder(launch::shell(fmt::format(
        "{}\nexec {} diagnose --base HEAD --build 'gcc -O2 bench.c -o bench && ./bench build' {} -- ./bench", before,
        shell_line({{testing::whyslow_program()}}), after)));
    command.environment["TMPDIR"] = home / "tmp";
    command.environment["PID_FILE"] = home / "pid";
    return command;
  }

  void expect_right_answer(const launch::Command& command) const {
    const launch::Captured ran = launch::capture(command);
    ASSERT_TRUE(ran.outcome.ok()) << ran.errors;
    EXPECT_THAT(ran.output, HasSubstr("slower"));
    EXPECT_THAT(ran.output, HasSubstr("wait_for_device"));
  }
};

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

TEST_F(Faults, LowLimitsNoHomeAndAnotherLocale) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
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

TEST_F(Faults, RunFolderHoldsNoSecret) {
  sh("git remote add origin https://user:planted-in-url@example.invalid/repository.git");
  expect_right_answer(diagnosis("export SECRET=planted-in-environment"));
  const std::string content = sh("find whyslow-out -type f -exec zcat -f {} +");
  EXPECT_THAT(content, HasSubstr("wait_for_device"));
  EXPECT_FALSE(contains(content, "planted"));
}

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

}  // namespace
}  // namespace whyslow
