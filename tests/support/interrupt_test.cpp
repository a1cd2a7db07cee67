#include "support/interrupt.h"

#include <csignal>
#include <thread>

#include "tests/support/testing.h"

namespace whyslow {
namespace {

using ::testing::KilledBySignal;

// Each of these runs in a child. It starts as whyslow does from a terminal.
void start_as_whyslow() {
  std::signal(SIGTERM, SIG_DFL);
  handle_signals();
}

TEST(Signal, EndsWorkThatNeverLooksForIt) {
  EXPECT_EXIT((start_as_whyslow(), std::raise(SIGTERM)), KilledBySignal(SIGTERM), "^whyslow: interrupted\n$");
}

TEST(Signal, WaitsUntilATemporaryFolderIsGone) {
  const TemporaryFolder parent;
  const auto work = [&] {
    release_interrupts();  // The hold of `parent`, which is the test's own.
    start_as_whyslow();
    setenv("TMPDIR", parent.path().c_str(), 1);
    const TemporaryFolder folder;
    std::raise(SIGTERM);
    std::fputs("went on\n", stderr);
  };
  EXPECT_EXIT(work(), KilledBySignal(SIGTERM), "went on");
  EXPECT_TRUE(fs::is_empty(parent.path()));
}

TEST(Signal, LetsAMeasuringCommandSaveUnlessItIsRepeated) {
  const auto work = [] {
    start_as_whyslow();
    catch_interrupts();
    std::raise(SIGTERM);
    try {
      throw_if_interrupted();
    } catch (const Interrupted&) {
      std::fputs("saving\n", stderr);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(150));
    std::raise(SIGTERM);
  };
  EXPECT_EXIT(work(), KilledBySignal(SIGTERM), "saving");
}

}  // namespace
}  // namespace whyslow
