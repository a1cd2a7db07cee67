#pragma once

#include <ucontext.h>

#include <csignal>

// A timer on each thread's CPU time. The kernel checks it at its tick and sends the signal on the way back to user
// mode, so it never interrupts a wait.
namespace whyslow::agent {

// Leaves SIGPROF to the program, and the highest signal to tools such as valgrind.
inline constexpr int kTimerSignal = 62;

// `resumed`: the thread has used CPU time before, which the first sample must not take.
void start_timer(bool resumed);
void stop_timer();
// For a thread that is about to end.
void emit_cpu_total();
// A forked child has the parent's state but not its timer.
void forget_timer();

bool is_timer_signal(const siginfo_t& signal);
void take_timer_sample(const ucontext_t& context);

}  // namespace whyslow::agent
