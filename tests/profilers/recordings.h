#pragma once

#include "profilers/select/profilers.h"
#include "tests/profilers/profile_shares.h"
#include "tests/support/testing.h"

namespace whyslow::profilers {

using ::testing::HasSubstr;
using testing::share_under;
using testing::total_under;

// Builds a small C program, and profiles it.
class Recordings : public testing::FolderTest {
 protected:
  void compile(const std::string& source, const std::string& flags = "") {
    write_file(
        folder / "program.c",
        "#define _GNU_SOURCE\n#include <stdlib.h>\n#include <unistd.h>\n#define F __attribute__((noipa))\n" + source);
    sh("gcc -O2 -g -pthread -fno-builtin program.c -o program " + flags);
  }

  Capture capture(ProfileKind kind, const std::string& line = "exec ./program", Request request = {}) {
    const auto timeout = request.command.timeout;
    request.command = command_in_folder(launch::shell(line));
    if (timeout) request.command.timeout = timeout;
    request.kinds = {kind};
    Recording recording = record(request);
    outcome = recording.outcome;
    return recording.captures.at(kind);
  }

  launch::Outcome outcome;
  // Uses CPU time until the process has used `us`. As in programs/spin.h, it seldom reads that clock.
  const std::string spinner = R"(#include <time.h>
    static long now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1000000 + t.tv_nsec / 1000; }
    F void work(long us) {
      for (long left; (left = us - clock()) > 0;)
        for (long until = now() + left; now() < until;) for (volatile int i = 0; i < 99999; i++);
    }
  )";
};

}  // namespace whyslow::profilers
