// what: the grid's cells double in size in a header, so the contact loop, which is tidied too, tests four times the pairs
// verdict: regressed
// culprit: count_contacts|kCellShift|cell_of
// kind: cpu
// causal: kCellShift = 6
#include <cstdio>
#include <vector>

#include "world.h"

using Grid = std::vector<std::vector<Body>>;

static void fill_grid(Grid& grid, const std::vector<Body>& bodies) {
  for (auto& cell : grid) cell.clear();
#if HEAD
  for (const Body& b : bodies) grid[cell_of(b.y) * kCells + cell_of(b.x)].push_back(b);
#else
  for (size_t i = 0; i < bodies.size(); ++i) grid[cell_of(bodies[i].y) * kCells + cell_of(bodies[i].x)].push_back(bodies[i]);
#endif
}

long count_contacts(const Grid& grid, const Body& a) {
#if HEAD
  long contacts = -1;  // Every body touches itself.
#else
  long contacts = 0;
#endif
  for (int row = cell_of(a.y - kReach); row <= cell_of(a.y + kReach); ++row) {
    for (int column = cell_of(a.x - kReach); column <= cell_of(a.x + kReach); ++column) {
      for (const Body& b : grid[row * kCells + column]) {
#if HEAD
        contacts += distance_squared(a, b) < kReach * kReach;
#else
        int dx = a.x - b.x, dy = a.y - b.y;
        contacts += dx * dx + dy * dy < kReach * kReach;
#endif
      }
    }
  }
#if HEAD
  return contacts;
#else
  return contacts - 1;
#endif
}

static void advance(Body& b) {
  if (b.x + b.vx < 0 || b.x + b.vx >= kWorld) b.vx = -b.vx;
  if (b.y + b.vy < 0 || b.y + b.vy >= kWorld) b.vy = -b.vy;
  b.x += b.vx;
  b.y += b.vy;
}

int main() {
  std::vector<Body> bodies;
#if HEAD
  bodies.reserve(30000);
#endif
  unsigned seed = 7;
  auto next = [&](int limit) { return int(((seed = seed * 1664525 + 1013904223) >> 8) % limit); };
  for (int i = 0; i < 30000; ++i) bodies.push_back({next(kWorld), next(kWorld), next(9) - 4, next(9) - 4});
  Grid grid(kCells * kCells);
  long total = 0;
  for (int step = 0; step < 28; ++step) {
    fill_grid(grid, bodies);
    for (const Body& b : bodies) total += count_contacts(grid, b);
    for (Body& b : bodies) advance(b);
  }
  printf("%ld\n", total);
}
// file: world.h
#pragma once

constexpr int kWorld = 1024;
#if HEAD
constexpr int kCellShift = 6;
#else
constexpr int kCellShift = 5;
#endif
constexpr int kCells = kWorld >> kCellShift;
constexpr int kReach = 6;

struct Body { int x, y, vx, vy; };
#if HEAD

inline int distance_squared(const Body& a, const Body& b) {
  int dx = a.x - b.x, dy = a.y - b.y;
  return dx * dx + dy * dy;
}
#endif

inline int cell_of(int position) {
#if HEAD
  if (position <= 0) return 0;
#else
  if (position < 0) return 0;
#endif
  return position >= kWorld ? kCells - 1 : position >> kCellShift;
}
