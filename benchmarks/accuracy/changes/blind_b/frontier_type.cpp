// what: a type alias went from deque to list, so the unchanged search allocates for each cell
// verdict: regressed
// culprit: flood_fill|Frontier
// kind: alloc
#include <algorithm>
#include <cstdio>
#include <deque>
#include <list>
#include <vector>

#if HEAD
using Frontier = std::list<int>;
#else
using Frontier = std::deque<int>;
#endif

constexpr int kSide = 128;

__attribute__((noinline)) void draw_walls(std::vector<char>& grid) {
  std::fill(grid.begin(), grid.end(), 0);
  for (int i = 0; i < kSide; ++i)
    grid[i] = grid[i * kSide] = grid[i * kSide + kSide - 1] = grid[(kSide - 1) * kSide + i] = 1;
}

__attribute__((noinline)) int flood_fill(std::vector<char>& grid, int start) {
  Frontier frontier{start};
  grid[start] = 1;
  int filled = 0;
  for (; !frontier.empty(); ++filled) {
    const int cell = frontier.front();
    frontier.pop_front();
    for (int next : {cell - 1, cell + 1, cell - kSide, cell + kSide}) {
      if (grid[next]) continue;
      grid[next] = 1;
      frontier.push_back(next);
    }
  }
  return filled;
}

int main() {
  std::vector<char> grid(kSide * kSide);
  long filled = 0;
  for (int i = 0; i < 1400; ++i) {
    draw_walls(grid);
    filled += flood_fill(grid, kSide * 40 + 1 + i % 100);
  }
  printf("%ld\n", filled);
}
