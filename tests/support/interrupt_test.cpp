#include "support/interrupt.h"

#include <csignal>
#include <ctime>
#include <thread>

#include "support/failure.h"
#include "support/folder_lock.h"
#include "tests/support/testing.h"

namespace whyslow {
namespace {

using ::testing::KilledBySignal;

// Each of these runs in a child. It starts as whyslow does from a terminal.
void start_as_whyslow() {
  std::signal(SIGTERM, SIG_DFL);
  handle_signals();
}

void compute_for(double seconds) {
  // The thread sanitizer delivers signals only at calls that it intercepts, such as this one.
  for (const std::clock_t end = std::clock() + seconds * CLOCKS_PER_SEC; std::clock() < end;) std::time(nullptr);
}

TEST(Signal, EndsWorkThatNeverLooksForIt) {
  EXPECT_EXIT((start_as_whyslow(), std::raise(SIGTERM)), KilledBySignal(SIGTERM), "^whyslow: interrupted\n$");
}

TEST(Signal, WaitsUntilATemporaryFolderIsGone) {
  const TemporaryFolder parent;
  const auto work = [&] {
    stop_catching_interrupts();  // For `parent`, which is the test's own.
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

TEST(Signal, EndsAComputationOfAMeasuringCommandButNotItsSaving) {
  const auto work = [] {
    start_as_whyslow();
    catch_interrupts();
    std::raise(SIGTERM);
    {
      const DeferredInterrupt deferred;
      compute_for(0.8);
      std::fputs("saved\n", stderr);
    }
    compute_for(20);
  };
  EXPECT_EXIT(work(), KilledBySignal(SIGTERM), "saved");
}

TEST(Signal, EndsAWaitForALock) {
  const TemporaryFolder folder;  // It is locked while it lives.
  const auto work = [&] {
    start_as_whyslow();
    const pthread_t waiter = pthread_self();
    const std::jthread sender([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      pthread_kill(waiter, SIGTERM);  // NOLINT(bugprone-bad-signal-to-kill-thread): it has a handler.
    });
    try {
      lock_folder(folder.path(), IfLocked::wait);
    } catch (const Failure&) {
      std::fputs("gave up\n", stderr);
    }
    stop_catching_interrupts();
  };
  EXPECT_EXIT(work(), KilledBySignal(SIGTERM), "gave up");
}

}  // namespace
}  // namespace whyslow
