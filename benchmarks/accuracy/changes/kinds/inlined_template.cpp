// what: an inlined method of a header-only template now erases from the front
// verdict: regressed
// culprit: Queue::pop
// kind: cpu
#include "work.h"
#include "queue.h"

NOINLINE uint64_t drain(uint64_t seed) {
  Queue<uint64_t> queue;
  for (int i = 0; i < 3000; ++i) queue.push(seed + i);
  while (!queue.items.empty()) seed += mix(queue.pop(), 60);
  return seed;
}

int main() {
  uint64_t seed = 1;
  for (int i = 0; i < 100; ++i) seed = drain(seed);
  return finish(seed);
}

// file: queue.h
#pragma once
#include <vector>

template <typename Item>
struct Queue {
  std::vector<Item> items;
  void push(Item item) { items.push_back(item); }
  Item pop() {
#if HEAD
    const Item item = items.front();
    items.erase(items.begin());
#else
    const Item item = items.back();
    items.pop_back();
#endif
    return item;
  }
};
