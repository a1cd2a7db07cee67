// what: a settings file shrinks the glyph cache, so more glyphs are drawn again; the drawing code has harmless edits
// verdict: regressed
// culprit: rasterize|glyph_coverage|render.conf
// kind: cpu
// causal: cache_slots 496
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct settings { int cache_slots, size, tab_width; };
struct slot { int code; unsigned coverage; };

static struct settings read_settings(const char *path) {
  struct settings s = {64, 8, 8};
  char key[32];
  int value;
  FILE *file = fopen(path, "r");
#if HEAD
  if (!file) perror(path), exit(1);
#else
  if (!file) exit(1);
#endif
  while (fscanf(file, "%31s %d", key, &value) == 2) {
    if (!strcmp(key, "cache_slots")) s.cache_slots = value;
    if (!strcmp(key, "size")) s.size = value;
#if HEAD
    if (!strcmp(key, "tab_width")) s.tab_width = value;
#endif
  }
  fclose(file);
  return s;
}

unsigned rasterize(int code, int size) {
  unsigned coverage = 0;
#if HEAD
  const int centre_x = code % size, centre_y = code / size % size;
#endif
  for (int y = 0; y < size; y++)
    for (int x = 0; x < size; x++) {
#if HEAD
      int dx = x - centre_x, dy = y - centre_y;
#else
      int dx = x - code % size, dy = y - code / size % size;
#endif
      coverage = coverage * 3 + (dx * dx + dy * dy < 20 + code % 13);
    }
  return coverage;
}

unsigned glyph_coverage(struct slot *cache, const struct settings *s, int code) {
#if HEAD
  struct slot *slot = &cache[code % s->cache_slots];
#else
  struct slot *slot = cache + code % s->cache_slots;
#endif
  if (slot->code != code) {
#if HEAD
    *slot = (struct slot){code, rasterize(code, s->size)};
#else
    slot->code = code;
    slot->coverage = rasterize(code, s->size);
#endif
  }
  return slot->coverage;
}

int main(void) {
  struct settings s = read_settings("render.conf");
  struct slot *cache = calloc(s.cache_slots, sizeof *cache);
  unsigned seed = 1, sum = 0;
  for (int i = 0; i < 6300000; i++) {
    seed = seed * 1664525 + 1013904223;
    sum = sum * 5 + glyph_coverage(cache, &s, 32 + (seed >> 10) % 560);
  }
  printf("%u\n", sum);
#if HEAD
  free(cache);
#endif
}
// file: render.conf
#if HEAD
tab_width 4
#endif
size 12
#if HEAD
cache_slots 496
#else
cache_slots 512
#endif
hinting 1
#if HEAD
dpi 144
#else
dpi 96
#endif
