// what: one program, built in the ways that change its debug information and layout
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out} -no-pie -gdwarf-4
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out} -flto
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out} -gsplit-dwarf -ffile-prefix-map={dir}=.
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out} -fno-asynchronous-unwind-tables -fno-exceptions
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out} -fno-asynchronous-unwind-tables -fno-exceptions && objcopy --only-keep-debug {out} {out}.debug && objcopy -S --add-gnu-debuglink={out}.debug {out}
// kind: cpu
// expect: inlined_part 0.67
// expect: called_part 0.33
// root: main
#include "spin.h"

[[gnu::always_inline]] inline void inlined_part() { spin(0.14); }
[[gnu::noinline]] void called_part() { spin(0.07); }

int main() {
  inlined_part();
  called_part();
  return report(true);
}
