// what: sanitizers replace the allocator and intercept signals
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out} -fsanitize=address
// kind: cpu
// expect: major_part 0.75
#include <thread>

#include "spin.h"

[[gnu::noipa]] void major_part() { spin(0.3); }

int main() {
  std::thread(major_part).join();
  spin(0.4 - cpu_seconds(CLOCK_PROCESS_CPUTIME_ID));
  return report(true);
}
