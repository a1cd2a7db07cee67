// what: one condition sends blocks to another unchanged decoder
// verdict: regressed
// culprit: decode_block
// kind: cpu
#include "work.h"

NOINLINE uint64_t decode_in_place(uint64_t block) { return mix(block, 2000); }
NOINLINE uint64_t decode_with_copy(uint64_t block) { return mix(block + 1, 3200); }
NOINLINE uint64_t decode_block(uint64_t block) {
#if HEAD
  const bool contiguous = block % 16 == 0;
#else
  const bool contiguous = block % 16 != 0;
#endif
  return contiguous ? decode_in_place(block) : decode_with_copy(block);
}

int main() {
  uint64_t block = 1;
  for (int i = 0; i < 12000; ++i) block = decode_block(block);
  return finish(block);
}
