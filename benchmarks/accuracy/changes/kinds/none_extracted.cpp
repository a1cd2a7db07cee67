// what: the hot loop moved into a function of its own
// verdict: none
#include "work.h"

#if HEAD
NOINLINE uint64_t fold_body(uint64_t state) { return mix(state, 2000); }
NOINLINE uint64_t fold(uint64_t state) { return fold_body(state) + 1; }
#else
NOINLINE uint64_t fold(uint64_t state) { return mix(state, 2000) + 1; }
#endif
int main() {
  uint64_t state = 1;
  for (int i = 0; i < 10000; ++i) state = fold(state);
  return finish(state);
}
