// what: the read buffer shrank, so there are more system calls
// verdict: regressed
// culprit: read_all
// kind: kernel
#include "work.h"
#include <fcntl.h>
#include <unistd.h>

NOINLINE uint64_t read_all(int file) {
#if HEAD
  char buffer[64];
#else
  char buffer[8192];
#endif
  uint64_t total = 0;
  while (total < 65536) total += read(file, buffer, sizeof buffer);
  return total;
}

int main() {
  const int file = open("/dev/zero", O_RDONLY);
  uint64_t seed = 1;
  for (int i = 0; i < 250; ++i) seed = mix(seed + read_all(file), 60000);
  return finish(seed);
}
