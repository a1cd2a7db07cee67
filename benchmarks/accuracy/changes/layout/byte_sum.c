// what: the usage text and option checks grow ahead of an unedited summing loop
// verdict: layout
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 16384 };
static unsigned char block[SIZE];

__attribute__((noinline)) void usage(const char *program) {
  fprintf(stderr, "usage: %s [PASSES]\n", program);
#if HEAD
  fprintf(stderr, "Sums a block of %d bytes.\n", SIZE);
  fputs("PASSES is at most a million.\n", stderr);
  fflush(stdout);
  fputc('\n', stderr);
#endif
  fflush(stderr);
}

__attribute__((noinline)) int parse_passes(const char *text) {
  int passes = atoi(text);
#if HEAD
  if (passes < 0 || passes > 1000000) return 0;
#else
  if (passes < 0) return 0;
#endif
  return passes;
}

__attribute__((noinline)) void print_version(void) {
#if HEAD
  puts("bytesum 1.1");
#else
  puts("bytesum 1.0");
#endif
}

__attribute__((noinline)) unsigned sum_bytes(const unsigned char *data, size_t size, size_t width) {
  unsigned sum = 0;
  for (size_t at = 0; at + 8 < size; at += 4)
    for (size_t i = 0; i < width; i++) sum += data[at + i] ^ i;
  return sum;
}

int main(int argc, char **argv) {
  int passes = argc > 1 ? parse_passes(argv[1]) : 13000;
  if (!passes) return print_version(), usage(argv[0]), 2;
  for (int i = 0; i < SIZE; i++) block[i] = i * 2654435761u >> 24;
  unsigned long total = 0;
  for (int pass = 0; pass < passes; pass++) total += sum_bytes(block, SIZE - pass % 8, 3 + argc);
  printf("%lu\n", total);
}
