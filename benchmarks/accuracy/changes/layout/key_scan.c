// what: a dump function moves above an unedited summing loop, and an error message gets a function of its own
// verdict: layout
#include <stdio.h>

enum { KEYS = 2048 };
static int keys[KEYS];

__attribute__((noinline)) void fill_keys(void) {
  for (int i = 0; i < KEYS; i++) keys[i] = i * 7 + 3;
}

#if HEAD
__attribute__((noinline)) void report_damage(int pass) {
  fprintf(stderr, "a negative key among %d in pass %d\n", KEYS, pass);
}

__attribute__((noinline)) void dump_keys(void) {
  for (int i = 0; i < KEYS; i++) fprintf(stderr, "%d\n", keys[i]);
}

#endif
__attribute__((noinline)) long sum_keys(const int *table, long count) {
  long sum = 0;
  for (long i = 0; i < count; i++) {
    if (table[i] < 0) return -1;
    sum += table[i];
  }
  return sum;
}

#if HEAD
#else
__attribute__((noinline)) void dump_keys(void) {
  for (int i = 0; i < KEYS; i++) fprintf(stderr, "%d\n", keys[i]);
}

#endif
int main(void) {
  fill_keys();
  long total = 0;
  for (int i = 0; i < 100000; i++) {
    long sum = sum_keys(keys, KEYS - i % 64);
    if (sum < 0) {
#if HEAD
      report_damage(i);
#else
      fprintf(stderr, "a negative key in pass %d\n", i);
#endif
      dump_keys();
      return 1;
    }
    total += sum;
  }
  printf("%ld\n", total);
}
