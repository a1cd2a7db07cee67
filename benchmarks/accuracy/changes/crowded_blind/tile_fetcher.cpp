// what: the lock on the statistics is now taken before the simulated fetch, so three workers wait for each other
// verdict: regressed
// culprit: fetch_tile
// kind: lock|blocked
// causal: std::scoped_lock guard(stats.mutex);
#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <mutex>

constexpr int kWorkers = 3, kTilesEach = 50;
struct Stats { std::mutex mutex; unsigned long digest = 0; long tiles = 0; };
static Stats stats;

#if HEAD
static unsigned download(int tile, int zoom) {
#else
static unsigned download(int tile) {
#endif
  usleep(1000);  // The round trip to the tile server.
#if HEAD
  return tile * 2654435761u + zoom;
#else
  return tile * 2654435761u + 12;
#endif
}

unsigned decode(unsigned payload) {
  unsigned sum = 0;
#if HEAD
  for (int pixel = 0; pixel < 128 * 128; ++pixel) {
#else
  for (int pixel = 0; pixel < 16384; ++pixel) {
#endif
    payload ^= payload << 13;
    payload ^= payload >> 17;
    payload ^= payload << 5;
#if HEAD
    sum += payload & 0xff;
#else
    sum += payload % 256;
#endif
  }
  return sum;
}

void fetch_tile(int tile) {
#if HEAD
  std::scoped_lock guard(stats.mutex);
  unsigned payload = download(tile, 12);
#else
  unsigned payload = download(tile);
#endif
  unsigned pixels = decode(payload);
#if HEAD
#else
  std::lock_guard<std::mutex> guard(stats.mutex);
#endif
  stats.digest += pixels;
#if HEAD
  ++stats.tiles;
#else
  stats.tiles++;
#endif
}

static void* work(void* argument) {
#if HEAD
  const int first = *static_cast<int*>(argument);
#else
  int first = *(int*)argument;
#endif
  for (int i = 0; i < kTilesEach; ++i) fetch_tile(first + i);
  return nullptr;
}

int main() {
  pthread_t threads[kWorkers];
  int firsts[kWorkers];
  for (int i = 0; i < kWorkers; ++i) {
    firsts[i] = i * kTilesEach;
#if HEAD
    if (pthread_create(&threads[i], nullptr, work, &firsts[i]) != 0) return 1;
#else
    pthread_create(&threads[i], nullptr, work, &firsts[i]);
#endif
  }
  for (pthread_t thread : threads) pthread_join(thread, nullptr);
  printf("%lu %ld\n", stats.digest, stats.tiles);
}
