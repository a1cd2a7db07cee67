// what: a vector grows step by step again
// verdict: regressed
// culprit: collect
// kind: alloc
#include "work.h"
#include <vector>

NOINLINE uint64_t collect(uint64_t seed) {
  std::vector<uint64_t> found;
#if HEAD
#else
  found.reserve(40);
#endif
  for (int i = 0; i < 40; ++i) found.push_back(seed += i);
  return mix(found[seed % 40], 40);
}

int main() {
  uint64_t seed = 1;
  for (int i = 0; i < 300000; ++i) seed = collect(seed);
  return finish(seed);
}
