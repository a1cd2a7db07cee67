// what: a hot loop was extracted unchanged, while a small function got slower
// verdict: regressed
// culprit: escape
// kind: cpu
#include "work.h"

#if HEAD
NOINLINE uint64_t format_body(uint64_t row) { return mix(row, 2500); }
#endif
NOINLINE uint64_t format_row(uint64_t row) {
#if HEAD
  return format_body(row) + 1;
#else
  return mix(row, 2500) + 1;
#endif
}

NOINLINE uint64_t escape(uint64_t row) {
#if HEAD
  return mix(row, 1100);
#else
  return mix(row, 100);
#endif
}

int main() {
  uint64_t row = 1;
  for (int i = 0; i < 10000; ++i) row = escape(format_row(row));
  return finish(row);
}
