// what: a class template sums its whole window on each sample; a background thread also does more
// verdict: regressed
// culprit: Window::push|Window<long, 64>::push
// kind: cpu
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>
#include <thread>

template <typename T, int N>
class Window {
 public:
  T push(T sample) {
#if HEAD
    samples_[next_] = sample;
    total_ = std::accumulate(samples_, samples_ + N, T{});
#else
    total_ += sample - samples_[next_];
    samples_[next_] = sample;
#endif
    next_ = (next_ + 1) % N;
    return total_ / N;
  }

 private:
  T samples_[N] = {};
  T total_ = 0;
  int next_ = 0;
};

std::atomic<bool> stopping{false};
std::atomic<double> calibration{0};

__attribute__((noinline)) void recalibrate() {
#if HEAD
  const int points = 4000;
#else
  const int points = 200;
#endif
  double drift = 0;
  for (int i = 0; i < points; ++i) drift += std::sin(i * 0.01 + calibration);
  calibration = drift / points;
}

__attribute__((noinline)) int count_spikes(std::mt19937& sensor, Window<long, 64>& window) {
  int spikes = 0;
  for (int i = 0; i < 1000; ++i) {
    const long reading = sensor() % 1024;
    spikes += reading > window.push(reading) + 400;
  }
  return spikes;
}

int main() {
  std::thread housekeeping([] {
    while (!stopping) {
      recalibrate();
      usleep(100);
    }
  });
  std::mt19937 sensor(2);
  Window<long, 64> window;
  long spikes = 0;
  for (int batch = 0; batch < 10000; ++batch) spikes += count_spikes(sensor, window);
  stopping = true;
  housekeeping.join();
  printf("%ld\n", spikes);
}
