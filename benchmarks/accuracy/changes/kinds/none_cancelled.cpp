// what: work moved from one function to another, and the sum is the same
// verdict: none
#include "work.h"

#if HEAD
constexpr long kEager = 1600;
#else
constexpr long kEager = 400;
#endif
NOINLINE uint64_t eager(uint64_t state) { return mix(state, kEager); }
NOINLINE uint64_t lazy(uint64_t state) { return mix(eager(state), 2000 - kEager); }
int main() {
  uint64_t state = 1;
  for (int i = 0; i < 10000; ++i) state = lazy(state);
  return finish(state);
}
