// what: a memo is gone; the time is in the unchanged computation
// verdict: regressed
// culprit: glyph_for
// kind: cpu
#include "work.h"

NOINLINE uint64_t rasterize(uint64_t code) { return mix(code, 900); }
NOINLINE uint64_t glyph_for(uint64_t code) {
#if HEAD
  return rasterize(code);
#else
  static uint64_t known[256];
  if (!known[code]) known[code] = rasterize(code);
  return known[code];
#endif
}

NOINLINE uint64_t blit(uint64_t glyph) { return mix(glyph, 900); }
int main() {
  uint64_t sum = 0;
  for (int i = 0; i < 20000; ++i) sum = blit(sum + glyph_for(sum % 256));
  return finish(sum);
}
