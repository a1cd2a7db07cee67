// what: a statically linked program, which no preloaded library can enter and which has no .eh_frame_hdr to rely on
// build: g++ -std=c++17 -O2 -g -pthread -static {src} -o {out}
// kind: cpu
// expect: major_part 0.75
// expect: minor_part 0.25
// root: main
#include <sys/auxv.h>

#include <cstdio>
#include <ctime>

#include "spin.h"

[[gnu::noipa]] void major_part() { spin(0.45); }
[[gnu::noipa]] void minor_part() { spin(0.15); }

int main() {
  major_part();
  minor_part();
  const bool ok = getauxval(AT_BASE) == 0;
  std::puts(ok ? "ok" : "the program was started through a dynamic loader");
  return ok ? 0 : 1;
}
