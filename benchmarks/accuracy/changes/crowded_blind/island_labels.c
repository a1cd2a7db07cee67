// what: among a rename and tidying, the search for a set's root starts to halve the path that it walks
// verdict: improved
// culprit: root_of|find
// kind: cpu
// causal: parent[cell] = parent[parent[cell]];
#include <stdio.h>

enum { SIDE = 128, CELLS = SIDE * SIDE };
static unsigned char land[CELLS];
static int parent[CELLS];

#if HEAD
static int root_of(int cell) {
#else
static int find(int cell) {
#endif
  while (parent[cell] != cell) {
#if HEAD
    parent[cell] = parent[parent[cell]];
#endif
    cell = parent[cell];
  }
  return cell;
}

static int join(int a, int b) {
#if HEAD
  a = root_of(a);
  b = root_of(b);
#else
  a = find(a);
  b = find(b);
#endif
  if (a == b) return 0;
  parent[b] = a;
  return 1;
}

void flood(unsigned seed) {
  for (int cell = 0; cell < CELLS; cell++) {
    seed = seed * 1664525 + 1013904223;
#if HEAD
    land[cell] = seed < 168u << 24;
#else
    land[cell] = (seed >> 24) < 168;
#endif
    parent[cell] = cell;
  }
}

int count_islands(void) {
  int islands = 0;
  for (int cell = 0; cell < CELLS; cell++) {
    if (!land[cell]) continue;
    islands++;
#if HEAD
    const int column = cell % SIDE;
    if (column > 0 && land[cell - 1]) islands -= join(cell, cell - 1);
#else
    if (cell % SIDE && land[cell - 1]) islands -= join(cell, cell - 1);
#endif
    if (cell >= SIDE && land[cell - SIDE]) islands -= join(cell, cell - SIDE);
  }
  return islands;
}

int crosses(void) {
  for (int x = 0; x < SIDE; x += 16)
#if HEAD
    if (root_of(x) == root_of(CELLS - 1 - x)) return 1;
#else
    if (find(x) == find(CELLS - 1 - x)) return 1;
#endif
  return 0;
}

int main(void) {
  unsigned long sum = 0;
  for (unsigned map = 0; map < 340; map++) {
    flood(map * 7919);
#if HEAD
    int islands = count_islands();
    sum = sum * 3 + islands;
#else
    sum = sum * 3 + count_islands();
#endif
    sum += crosses();
  }
  printf("%lu\n", sum);
}
