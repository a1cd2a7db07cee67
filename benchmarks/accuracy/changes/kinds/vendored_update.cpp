// what: an update of vendored C code slowed its scanner, and its caller was reformatted
// verdict: regressed
// culprit: tiny_skip_space
// kind: cpu
#include "work.h"

extern "C" uint64_t tiny_parse(uint64_t);
#if HEAD
NOINLINE uint64_t load(uint64_t document) {
  // Parse, then index.
  const uint64_t tree = tiny_parse(document);
  return mix(tree, 700);
}
#else
NOINLINE uint64_t load(uint64_t text) { return mix(tiny_parse(text), 700); }
#endif
int main() {
  uint64_t value = 1;
  for (int i = 0; i < 12000; ++i) value = load(value);
  return finish(value);
}

// file: third_party/tiny/tiny.c
#include "../../work.h"
static uint64_t tiny_skip_space(uint64_t at) {
#if HEAD
  at = mix(at, 1100);
#endif
  return mix(at, 300);
}

uint64_t tiny_parse(uint64_t at) { return mix(tiny_skip_space(at), 900); }
// file: Makefile
bench:
	gcc -O2 -c third_party/tiny/tiny.c -o tiny.o
	g++ -O2 bench.cpp tiny.o -o bench
