// what: a header drops the padding of each row, so the sweep down the columns hits the same cache sets
// verdict: regressed
// culprit: sweep_columns|STRIDE
// kind: cpu
// causal: (WIDTH + 16)
#include <stdio.h>

#include "plate.h"

static int plate[HEIGHT * STRIDE];

static void heat_edges(int step) {
#if HEAD
  for (int y = 0; y < HEIGHT; y++) AT(plate, 0, y) = SOURCE + (step * 31 + y) % 500;
#else
  for (int y = 0; y < HEIGHT; y++) AT(plate, 0, y) = 90000 + (step * 31 + y) % 500;
#endif
}

int main(void) {
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) AT(plate, x, y) = (x * 131 + y * 71) % 40000;
  for (int step = 0; step < 150; step++) {
    heat_edges(step);
    for (int pass = 0; pass < 6; pass++) sweep_rows(plate);
    sweep_columns(plate);
  }
#if HEAD
  unsigned long sum = 0; /* Wraps around. */
#else
  unsigned long sum = 0;
#endif
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) sum = sum * 3 + AT(plate, x, y);
  printf("%lu\n", sum);
}
// file: plate.h
#pragma once

#define WIDTH 512
#define HEIGHT 256
#if HEAD
#define STRIDE WIDTH
#else
#define STRIDE (WIDTH + 16)
#endif
#define AT(plate, x, y) (plate)[(y) * STRIDE + (x)]
#if HEAD
#define SOURCE 90000
#endif

void sweep_rows(int *plate);
void sweep_columns(int *plate);
// file: sweep.c
#include "plate.h"

#if HEAD
static inline int blend(int carried, int here) { return (carried + 3 * here) >> 2; }

#endif
void sweep_rows(int *plate) {
  for (int y = 0; y < HEIGHT; y++) {
    int carried = AT(plate, 0, y);
    for (int x = 1; x < WIDTH; x++)
#if HEAD
      AT(plate, x, y) = carried = blend(carried, AT(plate, x, y));
#else
      AT(plate, x, y) = carried = (carried + 3 * AT(plate, x, y)) >> 2;
#endif
  }
}

void sweep_columns(int *plate) {
#if HEAD
  for (int x = 0; x != WIDTH; ++x) {
#else
  for (int x = 0; x < WIDTH; x++) {
#endif
    int carried = AT(plate, x, 0);
    for (int y = 1; y < HEIGHT; y++)
#if HEAD
      AT(plate, x, y) = carried = blend(carried, AT(plate, x, y));
#else
      AT(plate, x, y) = carried = (carried + 3 * AT(plate, x, y)) >> 2;
#endif
  }
}
