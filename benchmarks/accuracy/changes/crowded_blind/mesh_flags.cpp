// what: the Makefile gains -fno-inline for better backtraces, among other flags, while the mesh code is tidied
// verdict: regressed
// culprit: smooth|Makefile
// kind: cpu
// causal: -fno-inline
#include <cstdio>

#include "vec.h"

constexpr int kVertices = 4096;
#if HEAD
static Vec points[kVertices];
static Vec scratch[kVertices];
#else
static Vec points[kVertices], scratch[kVertices];
#endif
static int ring[kVertices][4];

void smooth() {
  for (int v = 0; v < kVertices; ++v) {
    Vec sum = points[v];
#if HEAD
    for (int neighbour : ring[v]) sum = sum + points[neighbour];
    scratch[v] = sum / 5;
#else
    for (int k = 0; k < 4; ++k) sum = sum + points[ring[v][k]];
    scratch[v] = divide(sum, 5);
#endif
  }
  for (int v = 0; v < kVertices; ++v) points[v] = scratch[v] + Vec{v & 15, v & 7, 1};
}

long extent() {
  long widest = 0;
  for (const Vec& p : points)
#if HEAD
    if (long length = dot(p, p); length > widest) widest = length;
#else
    if (dot(p, p) > widest) widest = dot(p, p);
#endif
  return widest;
}

int main() {
  for (int v = 0; v < kVertices; ++v) {
    points[v] = {v % 64 * 100, v / 64 * 100, v * 37 % 500};
    const int offsets[] = {1, kVertices - 1, 64, kVertices - 64};
    for (int k = 0; k < 4; ++k) ring[v][k] = (v + offsets[k]) % kVertices;
  }
  long sum = 0;
  for (int pass = 0; pass < 3900; ++pass) {
    smooth();
    if (pass % 16 == 0) sum += extent() % 1009;
  }
  printf("%ld\n", sum);
}
// file: vec.h
#pragma once

struct Vec { long x, y, z; };

inline Vec operator+(const Vec& a, const Vec& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
#if HEAD
inline Vec operator/(const Vec& a, long by) { return {a.x / by, a.y / by, a.z / by}; }
#else
inline Vec divide(const Vec& a, long by) { return {a.x / by, a.y / by, a.z / by}; }
#endif
inline long dot(const Vec& a, const Vec& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
// file: Makefile
CXXFLAGS = -std=c++17 -O2 -g
#if HEAD
CXXFLAGS += -Wall -Wextra -Wshadow
#else
CXXFLAGS += -Wall
#endif

# Backtraces in crash reports
CXXFLAGS += -fasynchronous-unwind-tables
#if HEAD
CXXFLAGS += -fno-inline
#endif

bench: bench.cpp vec.h
	g++ $(CXXFLAGS) bench.cpp -o bench
#if HEAD

clean:
	rm -f bench
#endif
