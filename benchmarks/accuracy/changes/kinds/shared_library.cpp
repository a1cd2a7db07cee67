// what: a function in a shared library validates its input twice
// verdict: regressed
// culprit: codec_encode
// kind: cpu
#include "work.h"

extern "C" uint64_t codec_encode(uint64_t);
int main() {
  uint64_t value = 1;
  for (int i = 0; i < 12000; ++i) value = codec_encode(mix(value, 500));
  return finish(value);
}

// file: lib/codec.c
#include "../work.h"

NOINLINE static uint64_t validate(uint64_t value) { return mix(value, 1000); }
uint64_t codec_encode(uint64_t value) {
  value = mix(validate(value), 500);
#if HEAD
  value ^= validate(value);
#endif
  return value;
}

// file: Makefile
bench:
	gcc -O2 -fPIC -shared lib/codec.c -o libcodec.so
	g++ -O2 bench.cpp -L. -lcodec '-Wl,-rpath,$$ORIGIN' -o bench
