// what: the program sets the smallest alternate stack that the kernel takes, too small for any signal with AVX-512
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: work 1
// root: main
#include <sys/mman.h>

#include <csignal>

#include "spin.h"

[[gnu::noipa]] void work() { spin(0.15); }

int main() {
  auto* area = static_cast<char*>(mmap(nullptr, 1 << 17, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(area + (1 << 16), 1 << 16, PROT_READ | PROT_WRITE);
  stack_t tiny{area + (1 << 16), 0, 2048}, seen{};
  while (sigaltstack(&tiny, nullptr) != 0) tiny.ss_size += 1024;
  work();
  sigaltstack(nullptr, &seen);
  return report(seen.ss_sp == tiny.ss_sp && seen.ss_size == tiny.ss_size && seen.ss_flags == 0);
}
