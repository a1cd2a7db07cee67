// what: a retry sleeps longer
// verdict: regressed
// culprit: back_off
// kind: blocked
#include "work.h"
#include <unistd.h>

NOINLINE void back_off(int attempt) {
#if HEAD
  usleep(400 << attempt);
#else
  usleep(100 * attempt);
#endif
}

NOINLINE uint64_t send_batch(uint64_t seed) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    seed = mix(seed, 150000);
    back_off(attempt);
  }
  return seed;
}

int main() {
  uint64_t seed = 1;
  for (int i = 0; i < 50; ++i) seed = send_batch(seed);
  return finish(seed);
}
