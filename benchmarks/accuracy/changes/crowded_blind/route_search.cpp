// what: the map's cheapest step is now taken over all terrain, roads included, which weakens A*'s estimate; the search is refactored too
// verdict: regressed
// culprit: load_map|find_route
// kind: cpu
// causal: *std::min_element(kTerrainCost
#include <algorithm>
#include <cstdio>
#include <queue>
#include <vector>

constexpr int kSide = 128;
constexpr int kTerrainCost[] = {10, 11, 12, 14, 6};  // Grass, sand, scrub, marsh, road.
struct Map { std::vector<int> cost; int cheapest = 1000; };
#if HEAD
struct Open { int score, cell; bool operator<(const Open& o) const { return score > o.score; } };
#else
struct Item { int score, cell; bool operator<(const Item& o) const { return score > o.score; } };
#endif

static unsigned seed = 5;
static int next(int limit) { return ((seed = seed * 1664525 + 1013904223) >> 10) % limit; }

Map load_map() {
  Map map;
#if HEAD
  map.cost.reserve(kSide * kSide);
#endif
  for (int i = 0; i < kSide * kSide; ++i) map.cost.push_back(kTerrainCost[next(4)]);
#if HEAD
  map.cheapest = *std::min_element(kTerrainCost, kTerrainCost + 5);
#else
  for (int cost : map.cost) map.cheapest = std::min(map.cheapest, cost);
#endif
  return map;
}

static int estimate(const Map& map, int from, int to) {
#if HEAD
  int across = abs(from % kSide - to % kSide), down = abs(from / kSide - to / kSide);
  return map.cheapest * (across + down);
#else
  return (abs(from % kSide - to % kSide) + abs(from / kSide - to / kSide)) * map.cheapest;
#endif
}

int find_route(const Map& map, int start, int goal) {
  std::vector<int> best(map.cost.size(), 1 << 30);
#if HEAD
  std::priority_queue<Open> open;
#else
  std::priority_queue<Item> open;
#endif
  best[start] = 0;
  open.push({estimate(map, start, goal), start});
  while (!open.empty()) {
#if HEAD
    const auto [score, cell] = open.top();
#else
    int score = open.top().score, cell = open.top().cell;
#endif
    open.pop();
    if (cell == goal) return best[cell];
    if (score > best[cell] + estimate(map, cell, goal)) continue;
    int x = cell % kSide, y = cell / kSide;
    const int around[] = {x ? cell - 1 : -1, x + 1 < kSide ? cell + 1 : -1, y ? cell - kSide : -1, y + 1 < kSide ? cell + kSide : -1};
    for (int to : around) {
#if HEAD
      if (to < 0) continue;
      const int reached = best[cell] + map.cost[to];
      if (reached >= best[to]) continue;
      best[to] = reached;
#else
      if (to < 0 || best[cell] + map.cost[to] >= best[to]) continue;
      best[to] = best[cell] + map.cost[to];
#endif
      open.push({best[to] + estimate(map, to, goal), to});
    }
  }
  return -1;
}

int main() {
  Map map = load_map();
  long total = 0;
  for (int trip = 0; trip < 480; ++trip) {
    int start = next(kSide * kSide);
    total += find_route(map, start, next(kSide * kSide));
  }
  printf("%ld\n", total);
}
