// what: a filter lets more through, so unchanged stages get more data
// verdict: regressed
// culprit: select_rows
// kind: cpu
#include "work.h"
#include <vector>

NOINLINE std::vector<uint64_t> select_rows(uint64_t seed) {
  std::vector<uint64_t> rows;
  for (int i = 0; i < 400; ++i) {
    seed = mix(seed, 10);
#if HEAD
    if (seed % 4 != 0) rows.push_back(seed);
#else
    if (seed % 4 == 0) rows.push_back(seed);
#endif
  }
  return rows;
}

NOINLINE uint64_t join_rows(const std::vector<uint64_t>& rows) {
  uint64_t sum = 0;
  for (uint64_t row : rows) sum += mix(row + sum, 150);
  return sum;
}

NOINLINE uint64_t rank_rows(const std::vector<uint64_t>& rows) {
  uint64_t sum = 0;
  for (uint64_t row : rows) sum ^= mix(row + sum, 100);
  return sum;
}

int main() {
  uint64_t seed = 1;
  for (int i = 0; i < 600; ++i) {
    const auto rows = select_rows(seed);
    seed += join_rows(rows) + rank_rows(rows);
  }
  return finish(seed);
}
