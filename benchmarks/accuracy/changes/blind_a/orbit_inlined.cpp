// what: a long-running helper is now inlined into its caller
// verdict: none
#include <cmath>
#include <cstdio>

#if HEAD
__attribute__((always_inline)) inline double solve_kepler(double mean, double eccentricity) {
#else
__attribute__((noinline)) double solve_kepler(double mean, double eccentricity) {
#endif
  double angle = mean;
  for (int i = 0; i < 30; ++i) angle = mean + eccentricity * std::sin(angle);
  return angle;
}

__attribute__((noinline)) double mean_radius(double eccentricity) {
  double sum = 0;
  for (int step = 0; step < 360; ++step)
    sum += 1 - eccentricity * std::cos(solve_kepler(step * M_PI / 180, eccentricity));
  return sum / 360;
}

int main() {
  double sum = 0;
  for (int body = 0; body < 350; ++body) sum += mean_radius(0.1 + body % 50 * 0.01);
  printf("%.4f\n", sum);
}
