// what: take_bits moves from its header into a source file, so the decoder calls it and keeps the reader in memory
// verdict: regressed
// culprit: take_bits|decode_block
// kind: cpu
// causal: static inline unsigned take_bits
#include <stdio.h>

#include "bits.h"

enum { BYTES = 1 << 16 };
#if HEAD
static unsigned char stream[BYTES + SLACK];
#else
static unsigned char stream[BYTES + 8];
#endif

unsigned long decode_block(const unsigned char *data, int pixels) {
  struct bits in = {data, 0};
#if HEAD
  unsigned long red = 0, green = 0, blue = 0; /* RGB565 */
#else
  unsigned long red = 0, green = 0, blue = 0;
#endif
  for (int i = 0; i < pixels; i++) {
    red += take_bits(&in, 5);
    green += take_bits(&in, 6);
    blue += take_bits(&in, 5);
  }
#if HEAD
  return luma(red, green, blue);
#else
  return red * 77 + green * 150 + blue * 29;
#endif
}

int main(void) {
#if HEAD
  fill_noise(stream, BYTES, 9);
#else
  fill_noise(stream, BYTES);
#endif
  unsigned long sum = 0;
  for (int frame = 0; frame < 1700; frame++) {
    stream[frame % BYTES] ^= frame;
    sum += decode_block(stream, BYTES / 2);
  }
  printf("%lu\n", sum);
}
// file: bits.h
#pragma once
#include <string.h>

#if HEAD
#define SLACK 8 /* A read may touch this many bytes past the end. */
#endif
struct bits { const unsigned char *data; size_t position; };

#if HEAD
unsigned take_bits(struct bits *in, int count);
#else
static inline unsigned take_bits(struct bits *in, int count) {
  unsigned long word;
  memcpy(&word, in->data + in->position / 8, sizeof word);
  word >>= in->position % 8;
  in->position += count;
  return word & ((1u << count) - 1);
}
#endif

#if HEAD
void fill_noise(unsigned char *data, size_t size, unsigned seed);
static inline unsigned long luma(unsigned long r, unsigned long g, unsigned long b) { return r * 77 + g * 150 + b * 29; }
#else
void fill_noise(unsigned char *data, size_t size);
#endif
// file: bits.c
#include "bits.h"

#if HEAD
unsigned take_bits(struct bits *in, int count) {
  unsigned long word;
  memcpy(&word, in->data + in->position / 8, sizeof word);
  word >>= in->position % 8;
  in->position += count;
  return word & ((1u << count) - 1);
}

#endif
/* Stands in for a captured frame. */
#if HEAD
void fill_noise(unsigned char *data, size_t size, unsigned seed) {
#else
void fill_noise(unsigned char *data, size_t size) {
  unsigned seed = 9;
#endif
  for (size_t i = 0; i < size; i++) data[i] = (seed = seed * 1664525 + 1013904223) >> 24;
}
