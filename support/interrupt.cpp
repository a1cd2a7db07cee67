#include "support/interrupt.h"

#include <atomic>
#include <csignal>

namespace whyslow {
namespace {

std::atomic<int> caught_signal = 0;

void handle_unless_ignored(int signal, void (*handler)(int), int flags) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;  // As under nohup.
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    handle_unless_ignored(
        signal, [](int caught) { caught_signal = caught; }, SA_RESETHAND);
  }
  // A handler and not SIG_IGN, which the benchmark would inherit.
  handle_unless_ignored(
      SIGPIPE, [](int) {}, SA_RESTART);
}

int interrupting_signal() { return caught_signal; }

void throw_if_interrupted() {
  if (const int signal = caught_signal) throw Interrupted{signal};
}

DeferredInterrupt::DeferredInterrupt() : signal_(caught_signal.exchange(0)) {}

DeferredInterrupt::~DeferredInterrupt() {
  if (signal_ != 0) caught_signal = signal_;
}

}  // namespace whyslow
