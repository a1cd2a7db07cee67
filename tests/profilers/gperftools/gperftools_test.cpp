#include "profilers/gperftools/gperftools.h"

#include <algorithm>

#include "tests/support/testing.h"

namespace whyslow::profilers {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

constexpr const char* kHelpers = R"(
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
void* volatile sink;
#define SPIN(name) __attribute__((noinline)) void name(void) { \
  for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 5;) for (int i = 0; i < 200000; ++i) sink = #name; }
SPIN(first) SPIN(second) SPIN(third)
#define ALLOCATE(name, size) __attribute__((noinline)) void name(void) { \
  for (int i = 0; i < 100000; ++i) free(sink = malloc(size)); }
ALLOCATE(small, 100) ALLOCATE(large, 300)
__attribute__((noinline)) void descend(int depth) { depth > 0 ? descend(depth - 1) : first(); sink = 0; }
)";

class Gperftools : public testing::FolderTest {
 protected:
  void record(ProfileKind kind, const std::string& main, const std::string& flags = "") {
    setenv("XDG_CACHE_HOME", (home / "cache").c_str(), 1);
    write_file(folder / "program.c", kHelpers + ("int main(int count, char** words) {" + main + "}"));
    sh("cc -O2 -g program.c -o program " + flags);
    Request request{.command = command_in_folder({"./program"}), .kinds = {kind}};
    request.command.output = request.command.errors = home / "log";
    Recording recording = record_with_gperftools(request);
    outcome = recording.outcome;
    capture = std::move(recording.captures.at(kind));
    EXPECT_EQ(read_file(home / "log"), "");
  }

  double total_under(std::string_view function, std::size_t type = 0) const {
    const Profile& profile = capture.profile;
    double total = 0;
    for (std::size_t at = 0; at < profile.samples().size(); ++at) {
      const auto frames = profile.frames_of(profile.samples()[at].stack);
      if (std::ranges::any_of(frames, [&](FrameId frame) { return profile.function(frame) == function; })) {
        total += profile.value(at, type);
      }
    }
    return total;
  }

  // A busy machine makes the timer lose ticks, so only gross errors are refused.
  static auto is_one_spin() { return ::testing::AllOf(::testing::Gt(40e6), ::testing::Lt(330e6)); }

  launch::Outcome outcome;
  Capture capture;
};

TEST_F(Gperftools, MergesForkedAndReplacedProcesses) {
  record(ProfileKind::cpu, R"(if (count > 1) { third(); _exit(7); }
                              first();
                              if (fork() == 0) { second(); _exit(0); }
                              wait(0);
                              execl("missing", "missing", NULL);
                              execl(words[0], words[0], "again", NULL);)");
  EXPECT_EQ(outcome.describe(), "exited with status 7");
  for (const char* function : {"first", "second", "third"})
    EXPECT_THAT(total_under(function), is_one_spin()) << function;
  EXPECT_EQ(sh("ls"), "program\nprogram.c\n");
}

TEST_F(Gperftools, KeepsOutOfAFileThatTookItsDescriptor) {
  record(ProfileKind::cpu, R"(for (int n = 3; n < 64; ++n) close(n);
                              for (int n = 3; n < 16; ++n) open("own", O_WRONLY | O_CREAT, 0600);
                              first();)");
  EXPECT_TRUE(outcome.ok());
  EXPECT_EQ(read_file(folder / "own"), "");
  EXPECT_THAT(total_under("first"), is_one_spin());
}

TEST_F(Gperftools, SaysWhatItLost) {
  record(ProfileKind::cpu, "if (fork() == 0) { second(); raise(SIGKILL); } first(); wait(0);");
  EXPECT_THAT(capture.quality.notes, Contains(HasSubstr("1 process that did not end in order")));
  EXPECT_GT(total_under(kUnsampledFrame), 100e6);
  EXPECT_GT(capture.quality.lost_samples, 0);

  record(ProfileKind::cpu, "descend(400);");
  EXPECT_THAT(total_under(kTruncatedFrame), is_one_spin());
  EXPECT_GT(capture.quality.cut_stacks, 0);
}

TEST_F(Gperftools, IsUnavailableRatherThanZero) {
  record(ProfileKind::cpu, "signal(SIGPROF, SIG_IGN); first();");
  EXPECT_THAT(capture.quality.unavailable, HasSubstr("SIGPROF"));
  record(ProfileKind::alloc, "small();", "-static");
  EXPECT_THAT(capture.quality.unavailable, HasSubstr("static"));
}

TEST_F(Gperftools, EstimatesAllocationsEvenOfAKilledChild) {
  record(ProfileKind::alloc, "small(); if (fork() == 0) { large(); raise(SIGKILL); } wait(0);");
  EXPECT_NEAR(total_under("small"), 10e6, 1e6);
  EXPECT_NEAR(total_under("large"), 30e6, 3e6);
  EXPECT_NEAR(total_under("main", 1), 200e3, 20e3);
}

}  // namespace
}  // namespace whyslow::profilers
