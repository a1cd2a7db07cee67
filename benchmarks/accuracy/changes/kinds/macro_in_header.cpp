// what: a macro in another file raises a loop's bound
// verdict: regressed
// culprit: stretch_key
// kind: cpu
#include "work.h"
#include "limits_of_work.h"

NOINLINE uint64_t stretch_key(uint64_t key) { return mix(key, KEY_ROUNDS); }
NOINLINE uint64_t seal(uint64_t key) { return mix(key, 1500); }
int main() {
  uint64_t key = 1;
  for (int i = 0; i < 10000; ++i) key = seal(stretch_key(key));
  return finish(key);
}

// file: limits_of_work.h
#pragma once
#if HEAD
#define STRENGTH 6
#else
#define STRENGTH 2
#endif
#define KEY_ROUNDS (STRENGTH * 250)
