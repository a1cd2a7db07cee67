// what: a buffer is mapped anew for each frame; the faults land in the unchanged writer
// verdict: regressed
// culprit: frame_buffer
// kind: kernel
#include "work.h"
#include <sys/mman.h>

constexpr size_t kFrameBytes = 1 << 20;
NOINLINE char* frame_buffer() {
  static void* buffer = nullptr;
#if HEAD
  if (buffer) munmap(buffer, kFrameBytes);
  buffer = nullptr;
#endif
  if (!buffer) buffer = mmap(nullptr, kFrameBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return static_cast<char*>(buffer);
}

NOINLINE uint64_t paint(char* pixels, uint64_t seed) {
  for (size_t at = 0; at < kFrameBytes; at += 4096) pixels[at] = seed = mix(seed, 300);
  return seed;
}

int main() {
  uint64_t seed = 1;
  for (int i = 0; i < 200; ++i) seed = paint(frame_buffer(), seed);
  return finish(seed);
}
