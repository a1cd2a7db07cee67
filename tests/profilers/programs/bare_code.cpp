// what: the time is spent in code without call frame information, like the PLT stubs of lld and mold
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out}
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out} -fno-omit-frame-pointer
// kind: cpu
// expect: count_down 1
// root: direct_caller
#include "spin.h"

extern "C" void count_down(long);
#if defined(__x86_64__)
asm(".pushsection .text; count_down: dec %rdi; jnz count_down; ret; .popsection");
#else
asm(".pushsection .text; count_down: subs x0, x0, 1; b.ne count_down; ret; .popsection");
#endif

[[gnu::noipa]] void direct_caller() {
  while (cpu_seconds() < 0.2) count_down(100'000'000);
}

int main() {
  void (*volatile call)() = direct_caller;
  call();
  return report(true);
}
