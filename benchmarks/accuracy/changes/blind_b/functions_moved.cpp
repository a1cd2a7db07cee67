// what: two hot functions changed places in the file
// verdict: none
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

#if HEAD
#else
__attribute__((noinline)) std::string encode_point(double x, double y) {
  char text[64];
  snprintf(text, sizeof text, "%.6f,%.6f", x, y);
  return text;
}

#endif
__attribute__((noinline)) double decode_length(const std::string& text) {
  char* rest;
  const double x = strtod(text.c_str(), &rest);
  return std::hypot(x, strtod(rest + 1, nullptr));
}

#if HEAD
__attribute__((noinline)) std::string encode_point(double x, double y) {
  char text[64];
  snprintf(text, sizeof text, "%.6f,%.6f", x, y);
  return text;
}

#endif
int main() {
  double sum = 0;
  for (int i = 0; i < 180000; ++i) sum += decode_length(encode_point(i * 0.013, 90 - i * 0.007));
  printf("%.1f\n", sum);
}
