// what: an early return skips most of an unchanged callee
// verdict: improved
// culprit: refresh
// kind: cpu
#include "work.h"

NOINLINE uint64_t layout(uint64_t state) { return mix(state, 2000); }
NOINLINE uint64_t poll_input(uint64_t state) { return mix(state, 1500); }
NOINLINE uint64_t refresh(uint64_t state) {
#if HEAD
  if (state % 8) return state;
#endif
  return layout(state);
}

int main() {
  uint64_t state = 1;
  for (int i = 0; i < 12000; ++i) state = refresh(poll_input(state));
  return finish(state);
}
