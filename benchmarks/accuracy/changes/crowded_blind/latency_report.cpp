// what: two independent costs: the median now sorts the whole window, and the histogram finds its bucket by a linear search
// verdict: regressed
// culprit: median|bucket_of
// kind: cpu
// causal: std::sort(window.begin(), window.end());
// causal: while (kLimits[bucket] <= micros) ++bucket;
#include <algorithm>
#include <cstdio>
#include <vector>

constexpr int kBuckets = 32, kWidth = 256;
static int kLimits[kBuckets];
#if HEAD
struct Report { long histogram[kBuckets] = {}; long medians = 0; long over_budget = 0; };
#else
struct Report { long histogram[kBuckets] = {}; long medians = 0; long slow = 0; };
#endif

static unsigned seed = 11;
static int sample() { return ((seed = seed * 1664525 + 1013904223) >> 8) % (kBuckets * kWidth); }

int median(std::vector<int>& window) {
#if HEAD
  if (window.empty()) return 0;
#endif
  const size_t middle = window.size() / 2;
#if HEAD
  std::sort(window.begin(), window.end());
#else
  std::nth_element(window.begin(), window.begin() + middle, window.end());
#endif
  return window[middle];
}

static int bucket_of(int micros) {
#if HEAD
  int bucket = 0;
  while (kLimits[bucket] <= micros) ++bucket;
  return bucket;
#else
  return micros / kWidth;
#endif
}

void tally(Report& report, const std::vector<int>& window) {
#if HEAD
  for (int micros : window) {
#else
  for (size_t i = 0; i < window.size(); ++i) {
    int micros = window[i];
#endif
    ++report.histogram[bucket_of(micros)];
#if HEAD
    report.over_budget += micros > 8000;
#else
    report.slow += micros > 8000;
#endif
  }
}

unsigned long digest(const Report& report) {
#if HEAD
  unsigned long sum = report.medians + report.over_budget;
#else
  unsigned long sum = report.medians + report.slow;
#endif
  for (long count : report.histogram) sum = sum * 31 + count;
  return sum;
}

int main() {
  for (int i = 0; i < kBuckets; ++i) kLimits[i] = (i + 1) * kWidth;
  Report report;
  std::vector<int> window(120);
  for (int second = 0; second < 52000; ++second) {
#if HEAD
    std::generate(window.begin(), window.end(), sample);
#else
    for (int& micros : window) micros = sample();
#endif
    tally(report, window);
    report.medians += median(window);
  }
  printf("%lu\n", digest(report));
}
