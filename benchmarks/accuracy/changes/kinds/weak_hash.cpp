// what: a hash lost its low bits; the time is in the unchanged lookup
// verdict: regressed
// culprit: PointHash::operator()
// kind: cpu
#include "work.h"
#include <unordered_map>

struct Point {
  int x, y;
  bool operator==(const Point& other) const { return x == other.x && y == other.y; }
};

struct PointHash {
  size_t operator()(const Point& point) const {
#if HEAD
    return point.x + point.y;
#else
    return point.x * 1009 + point.y;
#endif
  }
};

using Grid = std::unordered_map<Point, int, PointHash>;
NOINLINE void fill(Grid& grid) {
  for (int x = 0; x < 60; ++x)
    for (int y = 0; y < 60; ++y) grid[{x, y}] = x ^ y;
}

NOINLINE uint64_t walk(const Grid& grid, uint64_t seed) {
  for (int step = 0; step < 1000; ++step) seed = mix(seed + grid.find({int(seed % 60), int(seed / 60 % 60)})->second, 20);
  return seed;
}

int main() {
  Grid grid;
  fill(grid);
  uint64_t seed = 1;
  for (int i = 0; i < 600; ++i) seed = walk(grid, seed);
  return finish(seed);
}
