// what: a function was renamed, moved to another file and slowed
// verdict: regressed
// culprit: checksum_block
// kind: cpu
#include "work.h"

#if HEAD
uint64_t checksum_block(uint64_t block);
#else
NOINLINE uint64_t crc_block(uint64_t block) {
  block ^= block >> 7;
  block = mix(block, 1000);
  return block ^ 0xffff;
}
#endif
NOINLINE uint64_t pack(uint64_t block) { return mix(block, 1500); }
int main() {
  uint64_t block = 1;
#if HEAD
  for (int i = 0; i < 10000; ++i) block = checksum_block(pack(block));
#else
  for (int i = 0; i < 10000; ++i) block = crc_block(pack(block));
#endif
  return finish(block);
}
#if HEAD
// file: checksum.cpp
#include "work.h"

NOINLINE uint64_t checksum_block(uint64_t block) {
  block ^= block >> 7;
  block = mix(block, 2200);
  return block ^ 0xffff;
}
#endif
