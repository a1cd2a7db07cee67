// what: an inlined function template became costly, beside a cosmetic edit of its caller
// verdict: regressed
// culprit: limit_sample
// kind: cpu
#include <cmath>
#include <cstdio>
#include <vector>

template <typename Sample>
static inline Sample limit_sample(Sample value) {
#if HEAD
  return std::tanh(value);
#else
  return value / (1 + std::abs(value));
#endif
}

__attribute__((noinline)) void low_pass(std::vector<float>& track, int block) {
  float state = 0;
  for (size_t i = 0; i < track.size(); ++i) track[i] = state += 0.2f * ((i + block) % 97 / 48.0f - 1 - state);
}

__attribute__((noinline)) float mix_down(const std::vector<float>& track, float gain) {
#if HEAD
  // The result feeds the level meter.
  float energy = 0;
  for (const float sample : track) {
    const float limited = limit_sample(sample * gain);
    energy += limited * limited;
  }
  return energy;
#else
  float e = 0;
  for (float s : track) {
    float y = limit_sample(s * gain);
    e += y * y;
  }
  return e;
#endif
}

int main() {
  std::vector<float> track(4096);
  double level = 0;
  for (int block = 0; block < 6000; ++block) {
    low_pass(track, block);
    level += mix_down(track, 1.5f);
  }
  printf("%.1f\n", level);
}
