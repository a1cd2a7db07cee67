// what: a comparator called back from std::sort now parses its keys
// verdict: regressed
// culprit: by_priority
// kind: cpu
#include "work.h"
#include <algorithm>
#include <vector>

NOINLINE bool by_priority(uint64_t left, uint64_t right) {
#if HEAD
  return mix(left, 12) < mix(right, 12);
#else
  return left < right;
#endif
}

NOINLINE uint64_t schedule(uint64_t seed) {
  std::vector<uint64_t> jobs(2000);
  for (auto& job : jobs) job = seed = mix(seed, 30);
  std::sort(jobs.begin(), jobs.end(), by_priority);
  return jobs[7];
}

int main() {
  uint64_t seed = 1;
  for (int i = 0; i < 150; ++i) seed = schedule(seed + i);
  return finish(seed);
}
