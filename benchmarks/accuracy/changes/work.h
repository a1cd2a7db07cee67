#pragma once

#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

// Arithmetic that the compiler cannot remove; about 2 ns a round.
static inline uint64_t mix(uint64_t x, long rounds) {
  for (long i = 0; i < rounds; ++i) x = (x ^ (x >> 31)) * 0xd6e8feb86659fd93ULL + 7;
  return x;
}

static inline int finish(uint64_t result) { return printf("%lu\n", result) < 0; }
