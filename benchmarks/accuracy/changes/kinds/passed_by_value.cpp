// what: a parameter lost its ampersand; the copy is made in the caller
// verdict: regressed
// culprit: count_words
// kind: alloc
#include "work.h"
#include <string>
#include <vector>

struct Page { std::vector<std::string> words; };
#if HEAD
NOINLINE uint64_t count_words(Page page, uint64_t seed) {
#else
NOINLINE uint64_t count_words(const Page& page, uint64_t seed) {
#endif
  return mix(seed + page.words.size(), 150);
}

NOINLINE uint64_t index_page(const Page& page, uint64_t seed) { return count_words(page, seed) + 1; }
int main() {
  const Page page{std::vector<std::string>(10, "a word that is too long to be stored in place")};
  uint64_t seed = 1;
  for (int i = 0; i < 120000; ++i) seed = index_page(page, seed);
  return finish(seed);
}
