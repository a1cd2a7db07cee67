// what: entries are no longer freed: the same time, and more memory
// verdict: none
// memory: remember
#include "work.h"
#include <unistd.h>
#include <chrono>
#include <deque>
#include <thread>
#include <vector>

std::deque<std::vector<char>> recent;
NOINLINE void remember(int entry) {
  recent.emplace_back(64 << 10, entry);
#if HEAD
#else
  if (recent.size() > 8) recent.pop_front();
#endif
}

int main() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(150);
  for (int entry = 0; entry < 150; ++entry) remember(entry);
  std::this_thread::sleep_until(deadline);
  return finish(recent.size());
}
