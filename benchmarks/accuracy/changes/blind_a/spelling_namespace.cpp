// what: the hottest function moved into a namespace under a new name
// verdict: none
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#if HEAD
namespace spelling {
__attribute__((noinline)) int edit_distance(const std::string& a, const std::string& b) {
#else
__attribute__((noinline)) int levenshtein(const std::string& a, const std::string& b) {
#endif
  int row[32];
  std::iota(row, row + 32, 0);
  for (size_t i = 0; i < a.size(); ++i) {
    int diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const int best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (a[i] != b[j])});
      diagonal = row[j + 1];
      row[j + 1] = best;
    }
  }
  return row[b.size()];
}
#if HEAD
}  // namespace spelling
#endif

int main() {
  std::mt19937 random(3);
  std::vector<std::string> words(500, std::string(14, 'a'));
  for (auto& word : words)
    for (char& c : word) c += random() % 26;
  long sum = 0;
  for (int i = 0; i < 300000; ++i) {
#if HEAD
    sum += spelling::edit_distance(words[i % 500], words[i / 500 % 500]);
#else
    sum += levenshtein(words[i % 500], words[i / 500 % 500]);
#endif
  }
  printf("%ld\n", sum);
}
