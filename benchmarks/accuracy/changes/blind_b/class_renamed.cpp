// what: a class template and its hot method were renamed
// verdict: none
#include <cstdint>
#include <cstdio>
#include <queue>
#include <random>

template <typename Key>
#if HEAD
struct TopSelector {
  __attribute__((noinline)) void offer(Key key) {
#else
struct BoundedHeap {
  __attribute__((noinline)) void add(Key key) {
#endif
    heap.push(key);
    if (heap.size() > 1000) heap.pop();
  }
  std::priority_queue<Key> heap;
};

int main() {
  std::mt19937 random(11);
  uint64_t sum = 0;
  for (int query = 0; query < 650; ++query) {
#if HEAD
    TopSelector<uint32_t> nearest;
    for (int i = 0; i < 3000; ++i) nearest.offer(random());
#else
    BoundedHeap<uint32_t> nearest;
    for (int i = 0; i < 3000; ++i) nearest.add(random());
#endif
    sum += nearest.heap.top();
  }
  printf("%lu\n", sum);
}
