// what: the hot function moved to another file
// verdict: none
#include "work.h"

#if HEAD
uint64_t shuffle(uint64_t state);
#else
NOINLINE uint64_t shuffle(uint64_t state) { return mix(state, 2000); }
#endif
int main() {
  uint64_t state = 1;
  for (int i = 0; i < 10000; ++i) state = shuffle(state);
  return finish(state);
}
#if HEAD
// file: shuffle.cpp
#include "work.h"

uint64_t shuffle(uint64_t state) { return mix(state, 2000); }
#endif
