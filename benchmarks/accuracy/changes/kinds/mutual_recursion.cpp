// what: one of two mutually recursive functions visits a subtree twice
// verdict: regressed
// culprit: visit_list
// kind: cpu
#include "work.h"

uint64_t visit_list(int depth, uint64_t seed);
NOINLINE uint64_t visit_node(int depth, uint64_t seed) {
  seed = mix(seed, 200);
  return depth == 0 ? seed : visit_list(depth - 1, seed) + 1;
}

NOINLINE uint64_t visit_list(int depth, uint64_t seed) {
#if HEAD
  if (depth == 5) seed += visit_node(depth, seed + 1);
#endif
  for (int child = 0; child < 2; ++child) seed += visit_node(depth, seed);
  return seed;
}

int main() { return finish(visit_node(16, 1)); }
