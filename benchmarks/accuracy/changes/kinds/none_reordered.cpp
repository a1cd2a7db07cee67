// what: two independent steps swapped places
// verdict: none
#include "work.h"

NOINLINE uint64_t left(uint64_t state) { return mix(state, 1300); }
NOINLINE uint64_t right(uint64_t state) { return mix(state, 700); }
NOINLINE uint64_t both(uint64_t state) {
#if HEAD
  return left(right(state));
#else
  return right(left(state));
#endif
}

int main() {
  uint64_t state = 1;
  for (int i = 0; i < 10000; ++i) state = both(state);
  return finish(state);
}
