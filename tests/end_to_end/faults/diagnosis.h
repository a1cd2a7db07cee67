// Whole diagnoses in bad conditions: nothing is lost, no result is wrong, and no process stays.
#pragma once

#include <fmt/core.h>

#include <thread>

#include "support/text.h"
#include "tests/support/testing.h"

namespace whyslow {

// In the stage that HANG names, it becomes a daemon that ignores SIGTERM, notes its pid, and never ends.
inline constexpr std::string_view kBenchmark = R"(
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
  for (int line = 0; line < 1000; ++line) puts("one line of output");
  return getchar() == EOF && wait_for_device() && fflush(stdout) == 0 ? 0 : 1;
})";

template <typename Condition>
bool becomes_true(Condition condition) {
  for (int tries = 0; tries < 6000 && !condition(); ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(10));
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
    EXPECT_THAT(ran.output, ::testing::HasSubstr("slower"));
    EXPECT_THAT(ran.output, ::testing::HasSubstr("wait_for_device"));
  }
};

}  // namespace whyslow
