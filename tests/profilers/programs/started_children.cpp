// what: children start through vfork, posix_spawn and system, each with an empty environment
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out}
// kind: cpu
// expect: after_vfork 0.33
// expect: after_spawn 0.33
// expect: after_system 0.33
// root: main
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "spin.h"

[[gnu::noipa]] void after_vfork() { spin(0.12); }
[[gnu::noipa]] void after_spawn() { spin(0.12); }
[[gnu::noipa]] void after_system() { spin(0.12); }

static bool succeeded(pid_t child) {
  int status = 1;
  return waitpid(child, &status, 0) == child && status == 0;
}

int main(int count, char** words) {
  if (count > 1) {
    (words[1][0] == 'v' ? after_vfork : words[1][0] == 'p' ? after_spawn : after_system)();
    return 0;
  }
  char* nothing[] = {nullptr};
  pid_t child = vfork();
  if (child == 0) _exit(execle(words[0], words[0], "v", nullptr, nothing));
  bool ok = succeeded(child);
  char role[] = "p";
  char* spawned[] = {words[0], role, nullptr};
  ok &= posix_spawn(&child, words[0], nullptr, nullptr, spawned, nothing) == 0 && succeeded(child);
  clearenv();
  ok &= std::system((std::string(words[0]) + " s").c_str()) == 0 && environ == nullptr;
  return report(ok);
}
