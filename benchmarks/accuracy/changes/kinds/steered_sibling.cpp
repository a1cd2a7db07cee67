// what: a predicate returns true more often, so its sibling runs; an unrelated function is edited too
// verdict: regressed
// culprit: needs_compaction
// kind: cpu
#include "work.h"

NOINLINE bool needs_compaction(uint64_t level) {
#if HEAD
  return level % 4 == 0;
#else
  return level % 64 == 0;
#endif
}

NOINLINE uint64_t compact(uint64_t level) { return mix(level, 5000); }
NOINLINE uint64_t append(uint64_t level) { return mix(level, 1200); }
NOINLINE uint64_t store(uint64_t level) {
  level = append(level);
  return needs_compaction(level) ? compact(level) : level;
}

NOINLINE void banner(int count) {
#if HEAD
  printf("storing %d of %d records\n", count, count);
#else
  printf("storing %d records\n", count);
#endif
}

int main() {
  banner(15000);
  uint64_t level = 1;
  for (int i = 0; i < 15000; ++i) level = store(level);
  return finish(level);
}
