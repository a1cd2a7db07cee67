// what: most of the work is done by forked children that never exec; no unknown child may appear
// build: g++ -std=c++17 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: child_work 0.75
// expect: parent_work 0.25
// root: main
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "spin.h"

[[gnu::noipa]] void child_work() { spin(0.15); }
[[gnu::noipa]] void parent_work() { spin(0.05); }

int main() {
  bool ok = true;
  for (int round = 0; round < 3; ++round) {
    parent_work();
    const pid_t child = fork();
    if (child == 0) {
      child_work();
      std::exit(10 + round);
    }
    int status = 0;
    ok &= wait(&status) == child && WIFEXITED(status) && WEXITSTATUS(status) == 10 + round;
  }
  ok &= waitpid(-1, nullptr, WNOHANG) == -1;
  std::puts(ok ? "ok" : "a child died, or an unknown child exists");
  return ok ? 0 : 1;
}
