// Sees a harness start and stop its timer, by its reads of a CPU-time clock.

#include <cstdlib>

#include "profilers/agent/agent.h"
#include "profilers/agent/emit.h"

namespace whyslow::agent {
namespace {

// The first code to read such a clock is the harness's timer. Reads by the benchmark itself are ignored.
std::atomic<char*> timer_code = nullptr;
// Link-time optimisation copies the read into the functions that start and stop the timer, which lie side by side.
constexpr long kTimerCodeBytes = 16 << 10;
constinit thread_local bool in_timed_loop = false;

}  // namespace

WRAP(int, clock_gettime, (clockid_t clock, timespec* time)) {
  if (process.settings.timed_loop && (clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID))
      [[unlikely]] {
    auto* const caller = static_cast<char*>(__builtin_return_address(0));
    if (char* first = nullptr;
        timer_code.compare_exchange_strong(first, caller) || std::abs(caller - first) < kTimerCodeBytes) {
      in_timed_loop = !in_timed_loop;
      emit({.kind = RecordKind::timed_loop, .subject = in_timed_loop ? 1U : 0U});
    }
  }
  return NEXT(clock_gettime)(clock, time);
}

}  // namespace whyslow::agent
