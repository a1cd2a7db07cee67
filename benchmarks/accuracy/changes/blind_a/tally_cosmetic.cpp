// what: locals were renamed, braces and comments added, and a lock guard respelled in threaded code
// verdict: none
#include <cstdio>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <thread>

std::mutex totals_mutex;
std::map<std::string, int> totals;

__attribute__((noinline)) void tally_page(std::mt19937& random) {
#if HEAD
  // Count privately, then merge.
  std::map<std::string, int> page_counts;
  for (int word = 0; word < 5000; ++word) {
    ++page_counts["w" + std::to_string(random() % 60)];
  }
  const std::scoped_lock lock(totals_mutex);
  for (const auto& [word, count] : page_counts) {
    totals[word] += count;
  }
#else
  std::map<std::string, int> m;
  for (int i = 0; i < 5000; ++i) ++m["w" + std::to_string(random() % 60)];
  std::lock_guard<std::mutex> g(totals_mutex);
  for (const auto& p : m) totals[p.first] += p.second;
#endif
}

int main() {
  std::thread worker([] {
    std::mt19937 random(6);
    for (int page = 0; page < 220; ++page) tally_page(random);
  });
  worker.join();
  printf("%d\n", totals["w7"]);
}
