// what: a struct gained a cold field, so a scan misses the cache
// verdict: regressed
// culprit: total_mass
// kind: cpu
#include "work.h"
#include <vector>

struct Particle {
  uint64_t mass;
#if HEAD
  char label[120];
#endif
};

NOINLINE uint64_t total_mass(const std::vector<Particle>& particles) {
  uint64_t sum = 0;
  for (const Particle& particle : particles) sum += particle.mass;
  return sum;
}

int main() {
  std::vector<Particle> particles(60000);
  uint64_t sum = 0;
  for (int i = 0; i < 500; ++i) {
    particles[i].mass = mix(sum, 30000);
    sum += total_mass(particles);
  }
  return finish(sum);
}
