#pragma once

namespace whyslow {

// Thrown after SIGINT, SIGTERM or SIGHUP, so that destructors end processes and remove temporary folders.
struct Interrupted {
  int signal;
};

// Turns those signals into Interrupted, and a closed output pipe into a write error. A second signal ends whyslow.
void catch_interrupts();
void throw_if_interrupted();
// The signal that was caught, or 0.
int interrupting_signal();

// While it lives, a signal that was caught is set aside, so that a clean-up can run. A second one still ends whyslow.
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
