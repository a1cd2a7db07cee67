// what: only comments and spacing changed
// verdict: none
#include "work.h"

#if HEAD
// Folds one sample into the running state.
NOINLINE uint64_t fold(uint64_t state)
{
    return mix(state, 2000);
}
#else
NOINLINE uint64_t fold(uint64_t state) { return mix(state, 2000); }
#endif
int main() {
  uint64_t state = 1;
  for (int i = 0; i < 10000; ++i) state = fold(state);
  return finish(state);
}
