// what: an empty cell is now reported by an exception; the time shows in the unwinder
// verdict: regressed
// culprit: parse_cell
// kind: cpu
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

__attribute__((noinline)) double parse_cell(const std::string& text) {
#if HEAD
  if (text.empty()) throw std::invalid_argument("empty cell");
#else
  if (text.empty()) return 0;
#endif
  return strtod(text.c_str(), nullptr);
}

__attribute__((noinline)) double sum_column(const std::vector<std::string>& cells) {
  double sum = 0;
  for (const auto& cell : cells) {
    try {
      sum += parse_cell(cell);
    } catch (const std::invalid_argument&) {
      continue;
    }
  }
  return sum;
}

int main() {
  std::vector<std::string> cells;
  for (int i = 0; i < 2000; ++i) cells.push_back(i % 16 == 0 ? "" : std::to_string(i * 1.37));
  double sum = 0;
  for (int pass = 0; pass < 900; ++pass) sum += sum_column(cells);
  printf("%.1f\n", sum);
}
