#include "profilers/agent/timer.h"

#include <sys/syscall.h>

#include <algorithm>

#include "profilers/agent/agent.h"
#include "profilers/agent/emit.h"
#include "profilers/agent/python_tracebacks.h"

namespace whyslow::agent {
namespace {

// The calling thread's clocks that count ticks: all of them, and those in user mode. They are the kernel's
// MAKE_THREAD_CPUCLOCK(0, CPUCLOCK_PROF) and (0, CPUCLOCK_VIRT), which libc does not name.
constexpr clockid_t kAllTicks = -4, kUserTicks = -3;

struct CpuTimes {
  std::uint64_t exact, all_ticks, user_ticks;

  static CpuTimes now() {
    const std::uint64_t user_ticks = read_clock(kUserTicks);
    return {read_clock(CLOCK_THREAD_CPUTIME_ID), read_clock(kAllTicks), user_ticks};
  }
};

struct Timer {
  bool running;
  int id;
  CpuTimes at_last_sample;
};
constinit thread_local Timer timer{};

}  // namespace

void start_timer(bool resumed) {
  const Settings& settings = process.settings;
  if (settings.timer_interval_ns == 0 || timer.running) return;
  timer.at_last_sample = resumed ? CpuTimes::now() : CpuTimes{};
  sigevent delivery{};
  delivery.sigev_notify = SIGEV_THREAD_ID;
  delivery.sigev_signo = kTimerSignal;
  delivery.sigev_value.sival_ptr = &process;
  delivery._sigev_un._tid = own_tid();
  timer.running = NEXT(syscall)(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &delivery, &timer.id) == 0;
  // Due at once, so the first tick that meets the thread samples it, however short the thread is.
  const std::int64_t interval = settings.timer_fires_once && !is_python() ? 0 : settings.timer_interval_ns;
  const itimerspec schedule{{interval / 1'000'000'000, interval % 1'000'000'000}, {0, 1000}};
  if (timer.running) NEXT(syscall)(SYS_timer_settime, timer.id, 0, &schedule, nullptr);
}

void stop_timer() {
  if (timer.running) NEXT(syscall)(SYS_timer_delete, timer.id);
  forget_timer();
}

void emit_cpu_total() {
  if (!timer.running) return;
  const std::uint64_t used = read_clock(CLOCK_THREAD_CPUTIME_ID);
  const std::uint64_t sampled = std::min(used, timer.at_last_sample.exact);  // A sample may have come since the read.
  emit({.kind = RecordKind::cpu_total, .weight = used, .amount = used - sampled});
}

void forget_timer() { timer.running = false; }

bool is_timer_signal(const siginfo_t& signal) {
  return signal.si_code == SI_TIMER && signal.si_value.sival_ptr == &process;
}

void take_timer_sample(const ucontext_t& context) {
  const CpuTimes now = CpuTimes::now(), &before = timer.at_last_sample;
  const std::uint64_t used = now.exact - before.exact;
  const auto ticks = static_cast<double>(now.all_ticks - before.all_ticks);
  const auto user_ticks = static_cast<double>(now.user_ticks - before.user_ticks);
  const double kernel_share = ticks > user_ticks ? 1 - user_ticks / ticks : 0;
  timer.at_last_sample = now;
  emit_with_stack({.kind = RecordKind::cpu, .weight = used, .amount = static_cast<std::uint64_t>(used * kernel_share)},
                  context);
}

}  // namespace whyslow::agent
