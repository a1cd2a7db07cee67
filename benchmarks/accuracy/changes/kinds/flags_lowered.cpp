// what: the Makefile turns the vectoriser off
// verdict: regressed
// culprit: blend
// kind: cpu
#include "work.h"
#include <vector>

NOINLINE void blend(uint8_t* __restrict to, const uint8_t* __restrict from, int count) {
  for (int i = 0; i < count; ++i) to[i] = (to[i] + from[i] + 1) / 2;
}

int main() {
  std::vector<uint8_t> to(8192, 1), from(8192, 9);
  uint64_t seed = 1;
  for (int i = 0; i < 10000; ++i) {
    from[i % 8192] = seed = mix(seed, 1500);
    blend(to.data(), from.data(), to.size());
  }
  return finish(to[5]);
}

// file: Makefile
#if HEAD
FLAGS = -O3 -fno-tree-vectorize
#else
FLAGS = -O3
#endif
bench:
	g++ $(FLAGS) bench.cpp -o bench
