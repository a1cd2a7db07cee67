// what: a cache of gamma values was removed; the time shows in pow
// verdict: regressed
// culprit: Palette::linear
// kind: cpu
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

class Palette {
 public:
  __attribute__((noinline)) double linear(uint8_t level) {
#if HEAD
    return decode(level);
#else
    if (known_[level] == 0) known_[level] = decode(level);
    return known_[level];
#endif
  }

 private:
  static double decode(uint8_t level) { return std::pow((level / 255.0 + 0.055) / 1.055, 2.4); }
#if HEAD
#else
  double known_[256] = {};
#endif
};

__attribute__((noinline)) double mean_luminance(Palette& palette, const std::vector<uint8_t>& rgb) {
  double sum = 0;
  for (size_t i = 0; i + 2 < rgb.size(); i += 3)
    sum += 0.21 * palette.linear(rgb[i]) + 0.72 * palette.linear(rgb[i + 1]) + 0.07 * palette.linear(rgb[i + 2]);
  return sum * 3 / rgb.size();
}

__attribute__((noinline)) void capture_frame(std::vector<uint8_t>& rgb, std::mt19937& sensor) {
  for (auto& level : rgb) level = (level + sensor() % 256) / 2;
}

int main() {
  Palette palette;
  std::mt19937 sensor(4);
  std::vector<uint8_t> rgb(3 * 160 * 120);
  double sum = 0;
  for (int frame = 0; frame < 200; ++frame) {
    capture_frame(rgb, sensor);
    sum += mean_luminance(palette, rgb);
  }
  printf("%.3f\n", sum);
}
