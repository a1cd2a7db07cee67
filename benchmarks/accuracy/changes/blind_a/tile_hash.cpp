// what: a simpler hash collides on a grid; the time shows in the table's lookups
// verdict: regressed
// culprit: TileHash::operator()|hash_tile
// kind: cpu
#include <cstdio>
#include <unordered_map>

struct Tile {
  int x, y;
  bool operator==(const Tile& other) const { return x == other.x && y == other.y; }
};

static inline size_t hash_tile(Tile tile) {
#if HEAD
  return tile.x * 7 + tile.y;
#else
  return tile.x * 7919 + tile.y;
#endif
}

struct TileHash {
  size_t operator()(Tile tile) const { return hash_tile(tile); }
};
using World = std::unordered_map<Tile, int, TileHash>;

__attribute__((noinline)) World generate_world(int side) {
  World world;
  for (int x = 0; x < side; ++x)
    for (int y = 0; y < side; ++y) world[{x, y}] = (x * y) % 9;
  return world;
}

__attribute__((noinline)) int neighbour_height(const World& world, Tile at) {
  int height = 0;
  for (Tile step : {Tile{1, 0}, Tile{0, 1}, Tile{-1, 0}, Tile{0, -1}}) {
    auto found = world.find({at.x + step.x, at.y + step.y});
    if (found != world.end()) height += found->second;
  }
  return height;
}

int main() {
  const World world = generate_world(80);
  long sum = 0;
  for (int i = 0; i < 4200000; ++i) sum += neighbour_height(world, {i % 80, i / 80 % 80});
  printf("%ld\n", sum);
}
