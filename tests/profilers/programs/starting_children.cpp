// what: it waits inside vfork, whose return address is in a register, and inside clone, which has no unwinding rules
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out}
// kind: wall
// expect: [child] 0.5
// root: main
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "spin.h"

static int pause_briefly(void*) { return usleep(200'000); }

int main() {
  alignas(16) static char stack[1 << 16];
  if (vfork() == 0) _exit(pause_briefly(nullptr));
  clone(pause_briefly, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, nullptr);
  return report(wait(nullptr) > 0 && wait(nullptr) > 0);
}
