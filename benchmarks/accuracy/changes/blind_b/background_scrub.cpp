// what: request handling got slower, while a scrubber that nobody waits for gained more CPU still
// verdict: regressed
// culprit: match_route
// kind: cpu
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

std::atomic<bool> stopping{false};
std::atomic<uint64_t> scrub_digest{0};

__attribute__((noinline)) void scrub_segment(const std::vector<uint8_t>& segment) {
#if HEAD
  const size_t stride = 1;
#else
  const size_t stride = 64;
#endif
  uint64_t digest = 0;
  for (size_t i = 0; i < segment.size(); i += stride) digest = (digest ^ segment[i]) * 1099511628211ULL;
  scrub_digest = digest;
}

__attribute__((noinline)) int match_route(const std::vector<std::string>& routes, const std::string& path) {
  int best = -1;
  for (size_t i = 0; i < routes.size(); ++i) {
    if (path.compare(0, routes[i].size(), routes[i]) != 0) continue;
#if HEAD
    if (best < 0 || routes[i].size() > routes[best].size()) best = i;
#else
    best = i;
    break;
#endif
  }
  return best;
}

int main() {
  std::thread scrubber([] {
    const std::vector<uint8_t> segment(400000, 7);
    while (!stopping) {
      scrub_segment(segment);
      usleep(300);
    }
  });
  std::vector<std::string> routes, paths;
  for (int i = 0; i < 80; ++i) {
    routes.push_back("/api/v2/service" + std::to_string(i) + "/");
    paths.push_back(routes.back() + "status");
  }
  long sum = 0;
  for (int request = 0; request < 600000; ++request) sum += match_route(routes, paths[request * 7 % 80]);
  stopping = true;
  scrubber.join();
  printf("%ld\n", sum);
}
