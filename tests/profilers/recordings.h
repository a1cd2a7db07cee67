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
  const std::string spinner =
      "#include <time.h>\nF void work(long us) { while (clock() < us) for (volatile int i = 0; i < 99999; i++); }\n";
};

}  // namespace whyslow::profilers
