// what: the trace ring now keeps notices, and the message for each transfer becomes a notice; only both together format it
// verdict: regressed
// culprit: trace|transfer
// kind: cpu
// causal: trace_threshold = NOTICE
// causal: trace(NOTICE, "moved
#include <stdio.h>

#include "trace.h"

enum { ACCOUNTS = 4096 };
static long balance[ACCOUNTS];

static unsigned sign(unsigned from, unsigned to, long amount) {
  unsigned long h = from * 65599ul + to + amount;
#if HEAD
  for (int left = 24; left > 0; left--) h = (h ^ h >> 29) * 0xbf58476d1ce4e5b9ul;
#else
  for (int round = 0; round < 24; round++) h = (h ^ h >> 29) * 0xbf58476d1ce4e5b9ul;
#endif
  return h >> 32;
}

unsigned transfer(unsigned from, unsigned to, long amount) {
#if HEAD
  if (amount <= 0 || balance[from] < amount) return 0;
#else
  if (balance[from] < amount) return 0;
#endif
  balance[from] -= amount;
  balance[to] += amount;
#if HEAD
  trace(NOTICE, "moved %ld from %u to %u", amount, from, to);
#else
  trace(DEBUG, "moved %ld from %u to %u", amount, from, to);
#endif
  return sign(from, to, amount);
}

int main(void) {
  for (int i = 0; i < ACCOUNTS; i++) balance[i] = 100000;
#if HEAD
  trace(WARNING, "opened %d accounts without an audit log", ACCOUNTS);
#endif
  unsigned seed = 2, sum = 0;
  for (int i = 0; i < 2000000; i++) {
    seed = seed * 1664525 + 1013904223 + (sum & 1);
    sum += transfer(seed >> 20, (seed >> 8) % ACCOUNTS, 1 + seed % 199);
  }
  printf("%u\n", sum);
}
// file: trace.h
#pragma once

enum level { DEBUG, NOTICE, WARNING };
#if HEAD
void trace(enum level level, const char *format, ...) __attribute__((format(printf, 2, 3)));
#else
void trace(enum level level, const char *format, ...);
#endif
// file: trace.c
#include "trace.h"

#include <stdarg.h>
#include <stdio.h>

#if HEAD
enum level trace_threshold = NOTICE;
#else
enum level trace_threshold = WARNING;
#endif

/* The last messages, for a core dump. */
#if HEAD
char trace_ring[128][96];
#else
char trace_ring[64][80];
#endif
static unsigned written;

void trace(enum level level, const char *format, ...) {
  if (level < trace_threshold) return;
  va_list arguments;
  va_start(arguments, format);
#if HEAD
  char *line = trace_ring[written++ % (sizeof trace_ring / sizeof *trace_ring)];
  vsnprintf(line, sizeof *trace_ring, format, arguments);
#else
  vsnprintf(trace_ring[written++ % 64], 80, format, arguments);
#endif
  va_end(arguments);
}
