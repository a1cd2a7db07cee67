// what: the hot function is now inlined
// verdict: none
#include "work.h"

#if HEAD
static inline uint64_t advance(uint64_t state) { return mix(state, 2000); }
#else
NOINLINE uint64_t advance(uint64_t state) { return mix(state, 2000); }
#endif
int main() {
  uint64_t state = 1;
  for (int i = 0; i < 10000; ++i) state = advance(state);
  return finish(state);
}
