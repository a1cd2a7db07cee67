#include "support/interrupt.h"

#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <string_view>

namespace whyslow {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<Clock::time_point> first_signal_time;
std::atomic<int> caught_signal = 0;
std::atomic<int> interrupt_holds = 0;
std::atomic<int> interrupt_catches = 0;
bool errors_on_terminal = false;

bool signal_must_wait() { return interrupt_holds > 0 || interrupt_catches > 0; }

// In CPU time, so that a busy machine does not cut the unwinding short. It comes again in case a hold stood in its way.
void start_deadline() {
  constexpr itimerval kDeadline{.it_interval = {.tv_usec = 50'000}, .it_value = {.tv_usec = 600'000}};
  setitimer(ITIMER_PROF, &kDeadline, nullptr);
}

void on_deadline(int) {
  if (const int signal = caught_signal; signal != 0 && interrupt_holds == 0) end_by_signal(signal);
}

void end_if_signal_waited() {
  if (const int signal = caught_signal; signal != 0 && !signal_must_wait()) end_by_signal(signal);
}

void on_interrupt(int signal) {
  // `timeout` signals both a process and its group, and that is one request.
  constexpr std::chrono::milliseconds kSameRequest(100);
  const Clock::time_point now = Clock::now();
  Clock::time_point first;
  const bool is_first = first_signal_time.compare_exchange_strong(first, now);
  if (is_first) {
    caught_signal = signal;
    end_if_signal_waited();
    start_deadline();
  } else if (now - first > kSameRequest) {
    end_by_signal(signal);
  }
}

void handle_unless_ignored(int signal, void (*handler)(int), int flags) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;  // As under nohup.
  sigemptyset(&action.sa_mask);
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void handle_signals() {
  errors_on_terminal = isatty(STDERR_FILENO) != 0;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) handle_unless_ignored(signal, on_interrupt, SA_NODEFER);
  handle_unless_ignored(SIGPROF, on_deadline, SA_RESTART);
  // A handler and not SIG_IGN, which the benchmark would inherit.
  handle_unless_ignored(
      SIGPIPE, [](int) {}, SA_RESTART);
}

// It runs in a signal handler, so it makes only system calls.
void end_by_signal(int signal) {
  std::string_view message = "\nwhyslow: interrupted\n";
  if (!errors_on_terminal) message.remove_prefix(1);  // No progress line or "^C" stands before it.
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::raise(signal);   // So that a calling shell stops too.
  _exit(128 + signal);  // The first process of a container survives that.
}

void hold_interrupts() { ++interrupt_holds; }

void release_interrupts() {
  --interrupt_holds;
  end_if_signal_waited();
}

void catch_interrupts() { ++interrupt_catches; }

void stop_catching_interrupts() {
  --interrupt_catches;
  end_if_signal_waited();
}

int interrupting_signal() { return caught_signal; }

void throw_if_interrupted() {
  if (const int signal = caught_signal) throw Interrupted{signal};
}

DeferredInterrupt::DeferredInterrupt() : signal_(caught_signal.exchange(0)) {
  if (signal_ != 0) hold_interrupts();
}

DeferredInterrupt::~DeferredInterrupt() {
  if (signal_ == 0) return;
  start_deadline();  // The time of the clean-up does not count.
  caught_signal = signal_;
  release_interrupts();
}

}  // namespace whyslow
