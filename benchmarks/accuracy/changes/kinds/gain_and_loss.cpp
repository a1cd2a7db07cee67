// what: one edit gains a little and another loses more
// verdict: regressed
// culprit: link_objects
// kind: cpu
#include "work.h"

NOINLINE uint64_t compile_unit(uint64_t unit) {
#if HEAD
  return mix(unit, 1000);
#else
  return mix(unit, 1900);
#endif
}

NOINLINE uint64_t link_objects(uint64_t unit) {
#if HEAD
  return mix(unit, 2800);
#else
  return mix(unit, 800);
#endif
}

int main() {
  uint64_t unit = 1;
  for (int i = 0; i < 10000; ++i) unit = link_objects(compile_unit(unit));
  return finish(unit);
}
