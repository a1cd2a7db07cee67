// what: the unedited mixing and peak loops swap places, and the checks of the settings grow
// verdict: layout
#include <cstdio>

struct Settings { int gain, samples, channels; };
static int bus[4096], track[4096];

__attribute__((noinline)) bool valid(const Settings& settings) {
#if HEAD
  if (settings.gain < 0) return fprintf(stderr, "negative gain %d\n", settings.gain), false;
#else
  if (settings.gain < 0) return false;
#endif
  if (settings.samples > 4096) {
#if HEAD
    fputs("Nothing was done.\n", stderr);
#endif
    return false;
  }
#if HEAD
  if (settings.channels > 8) return false;
#endif
  return true;
}

#if HEAD
#else
__attribute__((noinline)) int peak(const int* samples, long count) {
  int highest = 0;
  for (long i = 0; i < count; ++i) highest |= samples[i];
  return highest;
}

#endif
__attribute__((noinline)) void mix(int* out, const int* in, long count, long channels, int gain) {
  for (long i = 0; i + channels <= count; i += channels) {
    int sum = 0;
    for (long k = 0; k < channels; ++k) sum += in[i + k] * gain >> 4;
    *out++ = sum;
  }
}

#if HEAD
__attribute__((noinline)) int peak(const int* samples, long count) {
  int highest = 0;
  for (long i = 0; i < count; ++i) highest |= samples[i];
  return highest;
}

#endif
int main(int argc, char**) {
  Settings settings{2 + argc, 4096 - argc, 3 + argc};
  if (!valid(settings)) return 1;
  for (int i = 0; i < 4096; ++i) track[i] = i * 37 % 1000;
  long total = 0;
  for (int block = 0; block < 40000; ++block) {
    mix(bus, track, settings.samples, settings.channels, settings.gain + block % 3);
    total += peak(bus, settings.samples / 16);
  }
  printf("%ld\n", total);
}
