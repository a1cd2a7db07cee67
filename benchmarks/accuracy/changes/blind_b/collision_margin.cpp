// what: a wider margin hands more candidates to the unchanged exact test
// verdict: regressed
// culprit: select_candidates
// kind: cpu
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

struct Ship {
  double x, y, heading;
};

__attribute__((noinline)) void select_candidates(const std::vector<Ship>& ships, const Ship& own,
                                                 std::vector<Ship>& near) {
#if HEAD
  const double margin = 220;
#else
  const double margin = 60;
#endif
  near.clear();
  auto first =
      std::partition_point(ships.begin(), ships.end(), [&](const Ship& ship) { return ship.x < own.x - margin; });
  auto last = std::partition_point(first, ships.end(), [&](const Ship& ship) { return ship.x < own.x + margin; });
  near.assign(first, last);
}

__attribute__((noinline)) int count_conflicts(const std::vector<Ship>& near, const Ship& own) {
  int conflicts = 0;
  for (const Ship& ship : near)
    conflicts +=
        std::hypot(ship.x + 9 * std::cos(ship.heading) - own.x, ship.y + 9 * std::sin(ship.heading) - own.y) < 40;
  return conflicts;
}

int main() {
  std::vector<Ship> ships, near;
  for (int i = 0; i < 4000; ++i) ships.push_back({i * 1.5, i * 37 % 300 * 1.0, i % 63 * 0.1});
  long conflicts = 0;
  for (int i = 0; i < 45000; ++i) {
    const Ship& own = ships[i % ships.size()];
    select_candidates(ships, own, near);
    conflicts += count_conflicts(near, own);
  }
  printf("%ld\n", conflicts);
}
