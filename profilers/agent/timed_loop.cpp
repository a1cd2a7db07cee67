// Sees a harness start and stop its timer, by its reads of a CPU-time clock.

#include "profilers/agent/agent.h"
#include "profilers/agent/emit.h"

namespace whyslow::agent {
namespace {

// The first code to read such a clock is the harness's timer. Reads by the benchmark itself are ignored.
std::atomic<void*> timer_code = nullptr;
constinit thread_local bool in_timed_loop = false;

}  // namespace

WRAP(int, clock_gettime, (clockid_t clock, timespec* time)) {
  if (process.settings.timed_loop && (clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID))
      [[unlikely]] {
    void* const caller = __builtin_return_address(0);
    if (void* first = nullptr; timer_code.compare_exchange_strong(first, caller) || first == caller) {
      in_timed_loop = !in_timed_loop;
      emit({.kind = RecordKind::timed_loop, .subject = in_timed_loop ? 1U : 0U});
    }
  }
  return NEXT(clock_gettime)(clock, time);
}

}  // namespace whyslow::agent
