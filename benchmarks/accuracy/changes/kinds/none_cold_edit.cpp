// what: an error path that never runs got slower
// verdict: none
#include "work.h"

NOINLINE uint64_t recover(uint64_t state) {
#if HEAD
  state = mix(state, 900000);
#endif
  return state + 1;
}

NOINLINE uint64_t accept(uint64_t state) { return state == 0 ? recover(state) : mix(state, 2000); }
int main() {
  uint64_t state = 1;
  for (int i = 0; i < 10000; ++i) state = accept(state);
  return finish(state);
}
