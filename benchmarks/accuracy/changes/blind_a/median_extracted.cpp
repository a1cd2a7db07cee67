// what: the sorting half of a function was extracted into a function of its own
// verdict: none
#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

#if HEAD
__attribute__((noinline)) double median_of(std::vector<double>& values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

#endif
__attribute__((noinline)) double simulate_day(std::mt19937& random, std::vector<double>& waits) {
  std::exponential_distribution<double> arrival(0.5);
  for (double& wait : waits) wait = arrival(random);
#if HEAD
  return median_of(waits);
#else
  std::sort(waits.begin(), waits.end());
  return waits[waits.size() / 2];
#endif
}

int main() {
  std::mt19937 random(5);
  std::vector<double> waits(3000);
  double sum = 0;
  for (int day = 0; day < 400; ++day) sum += simulate_day(random, waits);
  printf("%.3f\n", sum);
}
