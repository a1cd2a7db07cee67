// what: a constant shrank a table; no function was edited
// verdict: regressed
// culprit: Table::find
// kind: cpu
#include "work.h"
#include <vector>
#if HEAD
constexpr size_t kBuckets = 32;
#else
constexpr size_t kBuckets = 4096;
#endif
struct Table {
  std::vector<std::vector<uint64_t>> buckets;
  Table() : buckets(kBuckets) {}
  void add(uint64_t key) { buckets[key % buckets.size()].push_back(key); }
  NOINLINE bool find(uint64_t key) const {
    for (uint64_t other : buckets[key % buckets.size()])
      if (other == key) return true;
    return false;
  }
};

int main() {
  Table table;
  for (int i = 0; i < 4000; ++i) table.add(mix(i, 2));
  uint64_t hits = 0;
  for (int i = 0; i < 600000; ++i) hits += table.find(mix(i, 30));
  return finish(hits);
}
