// The tracebacks are those of Python's faulthandler, which is made to run in a signal handler: it takes no lock and
// allocates nothing. It writes them piece by piece to a descriptor, and the agent stands in for that descriptor.

#include "profilers/agent/python_tracebacks.h"

#include <pthread.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <utility>

#include "profilers/agent/agent.h"
#include "profilers/agent/emit.h"
#include "profilers/agent/wakers.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void* PyThreadState_GetFrame(void* thread_state);  // New in 3.9.
[[gnu::weak, gnu::visibility("default")]] int Py_IsInitialized();
[[gnu::weak, gnu::visibility("default")]] void* PyGILState_GetThisThreadState();
[[gnu::weak, gnu::visibility("default")]] int Py_AddPendingCall(int (*call)(void*), void* argument);
[[gnu::weak, gnu::visibility("default")]] int PyRun_SimpleStringFlags(const char* source, void* flags);
[[gnu::weak, gnu::visibility("default")]] void _Py_DumpTraceback(int descriptor, void* thread_state);  // 3.10 to 3.12.
}
// NOLINTEND(readability-identifier-naming)

namespace whyslow::agent {
namespace {

// No file can have this descriptor, and the signal is never sent.
constexpr int kTracebackDescriptor = 2147483647, kTracebackSignal = 61;
constexpr char kRegistration[] = "try: __import__('faulthandler').register(61, 2147483647, False)\nexcept: pass";

std::atomic<bool> asked_to_register = false;
std::atomic<sighandler_t> registered_handler = nullptr;

// One thread at a time owns these.
std::atomic<pid_t> tracing_thread = 0;
char traceback[64 << 10];
std::size_t traceback_bytes = 0;
sigjmp_buf after_fault;
struct sigaction program_fault_action {};

// Where the function is private to Python, faulthandler's signal handler leads to it.
int register_handler(void*) {
  struct sigaction before {
  }, after{};
  NEXT(sigaction)(kTracebackSignal, nullptr, &before);
  if (before.sa_handler != SIG_DFL) return 0;
  PyRun_SimpleStringFlags(kRegistration, nullptr);
  NEXT(sigaction)(kTracebackSignal, &before, &after);
  registered_handler = after.sa_handler;
  return 0;
}

void on_fault(int number, siginfo_t* info, void*) {
  if (tracing_thread == own_tid()) siglongjmp(after_fault, 1);
  // Another thread's fault happens again, and then meets the program's handler.
  if (info->si_code <= 0) raise(number);
}

// A sample can come between two stores that link a frame, and the traceback then follows a stale pointer.
bool write_traceback_guarded(void* thread_state) {
  struct sigaction guard {};
  guard.sa_sigaction = on_fault;
  guard.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigset_t only_faults, mask;
  sigfillset(&only_faults);
  sigdelset(&only_faults, SIGSEGV);
  NEXT(pthread_sigmask)(SIG_SETMASK, &only_faults, &mask);
  NEXT(sigaction)(SIGSEGV, &guard, &program_fault_action);
  traceback_bytes = 0;
  if (sigsetjmp(after_fault, 0) != 0) {
    traceback_bytes = 0;
  } else if (_Py_DumpTraceback != nullptr) {
    _Py_DumpTraceback(kTracebackDescriptor, thread_state);
  } else {
    registered_handler.load()(kTracebackSignal);
  }
  NEXT(sigaction)(SIGSEGV, &program_fault_action, nullptr);
  NEXT(pthread_sigmask)(SIG_SETMASK, &mask, nullptr);
  return traceback_bytes > 0;
}

void emit_traceback_as(RecordKind kind) {
  if ((_Py_DumpTraceback == nullptr && registered_handler == nullptr) || Py_IsInitialized() == 0) return;
  void* thread_state = PyGILState_GetThisThreadState();
  pid_t nobody = 0;
  if (thread_state == nullptr || !tracing_thread.compare_exchange_strong(nobody, own_tid())) return;
  if (write_traceback_guarded(thread_state)) emit({.kind = kind}, {traceback, traceback_bytes});
  tracing_thread = 0;
}

[[gnu::constructor]] void forget_tracing_thread_at_fork() {
  if (is_python()) pthread_atfork(nullptr, nullptr, [] { tracing_thread = 0; });
}

}  // namespace

bool is_python() { return PyThreadState_GetFrame != nullptr; }

void emit_traceback() {
  if (is_python()) emit_traceback_as(RecordKind::traceback);
}

void emit_traceback_after_wait() {
  constexpr std::uint64_t kShortestSeenWaitNs = 100'000;  // The wall profiler needs about this long to read a stack.
  constinit thread_local std::uint64_t last_time = 0, last_off_cpu_ns = 0;
  if (!is_python() || process.ring == nullptr || Py_IsInitialized() == 0) return;
  const KeepErrno keep;
  if (_Py_DumpTraceback == nullptr && !asked_to_register.exchange(true)) Py_AddPendingCall(register_handler, nullptr);
  const std::uint64_t time = read_clock();
  if (!process.settings.wakers || time - std::exchange(last_time, time) < kShortestSeenWaitNs) return;
  const std::uint64_t off_cpu_ns = time - read_clock(CLOCK_THREAD_CPUTIME_ID);
  if (off_cpu_ns > std::exchange(last_off_cpu_ns, off_cpu_ns) + kShortestSeenWaitNs / 2)
    emit_traceback_as(RecordKind::traceback_after_wait);
}

WRAP(ssize_t, write, (int descriptor, const void* bytes, std::size_t count)) {
  if (descriptor != kTracebackDescriptor || tracing_thread != own_tid()) {
    note_user_of(descriptor);
    return NEXT(write)(descriptor, bytes, count);
  }
  const std::size_t kept = std::min(count, sizeof traceback - traceback_bytes);
  std::memcpy(traceback + traceback_bytes, bytes, kept);
  traceback_bytes += kept;
  return static_cast<ssize_t>(count);
}

}  // namespace whyslow::agent
