// what: a 10% change in a minor function, beside a large unchanged one
// verdict: regressed
// culprit: stamp
// kind: cpu
#include "work.h"

NOINLINE uint64_t simulate(uint64_t state) { return mix(state, 4000); }
NOINLINE uint64_t stamp(uint64_t state) {
#if HEAD
  return mix(state, 520);
#else
  return mix(state, 100);
#endif
}

int main() {
  uint64_t state = 1;
  for (int i = 0; i < 8000; ++i) state = stamp(simulate(state));
  return finish(state);
}
