#pragma once

// SIGINT, SIGTERM and SIGHUP end whyslow at once, wherever it is, unless it has something to finish or to save. A
// second signal always does.
namespace whyslow {

// For main. It also turns a closed output pipe into a write error.
void handle_signals();
[[noreturn]] void end_by_signal(int signal);

// Between these a signal waits however long it takes, and the last release ends whyslow. For work that would lose data
// or leave litter if it were cut.
void hold_interrupts();
void release_interrupts();

// Thrown by the waits for a process or for input, once a signal is waiting.
struct Interrupted {
  int signal;
};

// Between these a signal waits for Interrupted to unwind to main, so that temporary files go and what was measured is
// saved. A computation that never looks for the signal is ended within a second all the same.
void catch_interrupts();
void stop_catching_interrupts();
void throw_if_interrupted();
// The signal that was caught, or 0.
int interrupting_signal();

// While it lives, a signal that was caught is set aside and held, so that a clean-up can run or results be saved.
// A second one still ends whyslow.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt();

 private:
  int signal_;
};

}  // namespace whyslow
