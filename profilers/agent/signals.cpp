#include "profilers/agent/signals.h"

#include <sys/syscall.h>

#include <csignal>

#include "profilers/agent/agent.h"
#include "profilers/agent/timer.h"

namespace whyslow::agent {
namespace {

bool handler_installed = false;
std::atomic<bool> has_small_signal_stack = false;
// What the program believes of the timer's signal.
struct sigaction program_action {};
constinit thread_local bool program_blocks = false;
constinit thread_local stack_t own_signal_stack{};
// The program's alternate stack, while the agent's stands in for it.
constinit thread_local stack_t replaced_signal_stack{};

// The program uses the signal's number too, so act as the kernel would have.
void deliver_to_program(siginfo_t* info, ucontext_t* context) {
  if (program_blocks || program_action.sa_handler == SIG_DFL) {
    stop_timer();
    if (program_blocks) {
      sigaddset(&context->uc_sigmask, kTimerSignal);
    } else {
      NEXT(sigaction)(kTimerSignal, &program_action, nullptr);
    }
    if (info->si_code == SI_TKILL) {
      NEXT(syscall)(SYS_rt_tgsigqueueinfo, process.pid, own_tid(), kTimerSignal, info);
    } else {
      NEXT(syscall)(SYS_rt_sigqueueinfo, own_tid(), kTimerSignal, info);
    }
  } else if (program_action.sa_handler != SIG_IGN) {
    program_action.sa_sigaction(kTimerSignal, info, context);
  }
}

void on_timer_signal(int, siginfo_t* info, void* context) {
  const KeepErrno keep;
  if (is_timer_signal(*info)) {
    take_timer_sample(*static_cast<ucontext_t*>(context));
  } else {
    deliver_to_program(info, static_cast<ucontext_t*>(context));
  }
}

// The timer's signal needs several kilobytes, which a handler on a small alternate stack may not leave. So it waits
// until such a handler returns.
void hold_timer_during_handler(int number) {
  struct sigaction action {};
  if (number == kTimerSignal || NEXT(sigaction)(number, nullptr, &action) != 0 || (action.sa_flags & SA_ONSTACK) == 0)
    return;
  sigaddset(&action.sa_mask, kTimerSignal);
  NEXT(sigaction)(number, &action, nullptr);
}

void note_program_signal_stack(const stack_t& stack) {
  constexpr std::size_t kRoomForTwoSignals = 24 << 10;
  if (stack.ss_size >= kRoomForTwoSignals || has_small_signal_stack.exchange(true)) return;
  const KeepErrno keep;
  for (int number = 1; number < NSIG; ++number) hold_timer_during_handler(number);
}

// The kernel accepts a stack that cannot hold the registers of today's processors, and kills the program only when a
// signal comes. The timer's must not be that signal.
bool is_too_small_for_timer(const stack_t& stack) {
  constexpr std::size_t kLeastAcceptedBytes = 2048, kHandlerBytes = 1536;
  return stack.ss_size >= kLeastAcceptedBytes && stack.ss_size < sysconf(_SC_MINSIGSTKSZ) + kHandlerBytes;
}

int change_signal_stack(const stack_t* wanted, stack_t* before) {
  const bool disables = wanted != nullptr && (wanted->ss_flags & SS_DISABLE) != 0;
  const bool is_replaced = wanted != nullptr && !disables && is_too_small_for_timer(*wanted);
  if (wanted != nullptr && !disables && !is_replaced) note_program_signal_stack(*wanted);
  if (NEXT(sigaltstack)(disables || is_replaced ? &own_signal_stack : wanted, before) != 0) return -1;
  if (before != nullptr && before->ss_sp == own_signal_stack.ss_sp) {
    const stack_t& shown = replaced_signal_stack;
    *before = {shown.ss_sp, shown.ss_sp == nullptr ? SS_DISABLE : before->ss_flags, shown.ss_size};
  }
  if (wanted != nullptr) replaced_signal_stack = is_replaced ? *wanted : stack_t{};
  return 0;
}

int change_mask(int (*next)(int, const sigset_t*, sigset_t*), int how, const sigset_t* wanted, sigset_t* before) {
  if (!handler_installed) return next(how, wanted, before);
  const bool blocked_before = program_blocks;
  sigset_t real;
  if (wanted != nullptr) {
    real = *wanted;
    const bool named = sigismember(wanted, kTimerSignal) == 1;
    if (how == SIG_SETMASK || named) program_blocks = named && how != SIG_UNBLOCK;
    if (how != SIG_UNBLOCK) sigdelset(&real, kTimerSignal);
  }
  const int result = next(how, wanted != nullptr ? &real : nullptr, before);
  if (result != 0) program_blocks = blocked_before;
  if (result == 0 && before != nullptr && blocked_before) sigaddset(before, kTimerSignal);
  return result;
}

}  // namespace

void install_timer_handler() {
  struct sigaction action {};
  action.sa_sigaction = on_timer_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  handler_installed = NEXT(sigaction)(kTimerSignal, &action, &program_action) == 0;
}

bool program_blocks_timer_signal() { return program_blocks; }

void enter_signal_stack(void* stack, std::size_t bytes, bool blocked_by_creator) {
  own_signal_stack = {.ss_sp = stack, .ss_flags = 0, .ss_size = bytes};
  stack_t earlier{};
  NEXT(sigaltstack)(&own_signal_stack, &earlier);
  if ((earlier.ss_flags & SS_DISABLE) == 0) change_signal_stack(&earlier, nullptr);
  sigset_t timer_signal, before;
  sigemptyset(&timer_signal);
  sigaddset(&timer_signal, kTimerSignal);
  NEXT(pthread_sigmask)(SIG_UNBLOCK, &timer_signal, &before);
  program_blocks = blocked_by_creator || sigismember(&before, kTimerSignal) == 1;
}

void leave_signal_stack() {
  if (own_signal_stack.ss_sp == nullptr) return;
  const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE};
  stack_t current{};
  NEXT(sigaltstack)(&none, &current);
  if (current.ss_sp != own_signal_stack.ss_sp) NEXT(sigaltstack)(&current, nullptr);
  own_signal_stack = {};
}

WRAP(int, sigprocmask, (int how, const sigset_t* wanted, sigset_t* before)) {
  return change_mask(NEXT(sigprocmask), how, wanted, before);
}

WRAP(int, pthread_sigmask, (int how, const sigset_t* wanted, sigset_t* before)) {
  return change_mask(NEXT(pthread_sigmask), how, wanted, before);
}

WRAP(int, sigaction, (int number, const struct sigaction* wanted, struct sigaction* before)) {
  if (number != kTimerSignal || !handler_installed) {
    const int result = NEXT(sigaction)(number, wanted, before);
    if (result == 0 && wanted != nullptr && has_small_signal_stack) hold_timer_during_handler(number);
    return result;
  }
  const struct sigaction previous = program_action;
  if (wanted != nullptr) program_action = *wanted;
  if (before != nullptr) *before = previous;
  return 0;
}

WRAP(sighandler_t, signal, (int number, sighandler_t handler)) {
  if (number != kTimerSignal || !handler_installed) return NEXT(signal)(number, handler);
  const sighandler_t previous = program_action.sa_handler;
  program_action.sa_handler = handler;
  return previous;
}

// What signal() becomes in strict ISO C.
WRAP(sighandler_t, __sysv_signal, (int number, sighandler_t handler)) {
  return number == kTimerSignal ? wrapped_signal(number, handler) : NEXT(__sysv_signal)(number, handler);
}

WRAP(int, sigaltstack, (const stack_t* wanted, stack_t* before)) {
  return own_signal_stack.ss_sp == nullptr ? NEXT(sigaltstack)(wanted, before) : change_signal_stack(wanted, before);
}

}  // namespace whyslow::agent
