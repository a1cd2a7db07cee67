// what: a new function was added to the pipeline
// verdict: regressed
// culprit: audit_entry|post_entry
// kind: cpu
#include "work.h"

#if HEAD
NOINLINE uint64_t audit_entry(uint64_t entry) { return mix(entry, 1200); }
#endif
NOINLINE uint64_t balance(uint64_t entry) { return mix(entry, 2000); }
NOINLINE uint64_t post_entry(uint64_t entry) {
#if HEAD
  entry ^= audit_entry(entry);
#endif
  return balance(entry) + 1;
}

int main() {
  uint64_t entry = 1;
  for (int i = 0; i < 10000; ++i) entry = post_entry(entry);
  return finish(entry);
}
