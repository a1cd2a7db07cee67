// program computing|allocating|memory-bound STEPS
#include <cstdio>

#include "kernels.h"

int main(int count, char** words) {
  if (count != 3) return 2;
  constexpr std::uint32_t kEntries = 1 << 24;  // 64 MB, more than the caches hold.
  const std::string kind = words[1];
  const long steps = std::stol(words[2]);
  std::printf("%lu\n", kind == "computing"    ? compute(steps)
                       : kind == "allocating" ? allocate(steps)
                                              : chase(make_cycle(kEntries), steps));
}
