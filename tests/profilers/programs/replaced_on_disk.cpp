// what: the program's file is replaced by another while it runs
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: before_replacement 0.5
// expect: after_replacement 0.5
// root: main
#include <unistd.h>

#include <string>

#include "spin.h"

[[gnu::noipa]] void before_replacement() { spin(0.12); }
[[gnu::noipa]] void after_replacement() { spin(0.12); }

int main(int, char** words) {
  before_replacement();
  const bool ok = unlink(words[0]) == 0 && symlink("/bin/sh", words[0]) == 0;
  after_replacement();
  return report(ok);
}
