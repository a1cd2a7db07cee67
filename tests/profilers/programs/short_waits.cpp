// what: hundreds of waits that any signal or stop would end with EINTR
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out}
// build: g++ -std=c++20 -O2 -g -pthread {src} -o {out} -static
// kind: cpu
// expect: between_waits 1
// root: main
#include <sys/epoll.h>

#include "spin.h"

[[gnu::noipa]] bool between_waits() {
  const int nothing = epoll_create1(0);
  epoll_event event{};
  const timespec moment{0, 20000};
  bool ok = true;
  for (int round = 0; round < 600; ++round) {
    spin(0.0008);
    ok &= nanosleep(&moment, nullptr) == 0 && (round % 4 != 0 || epoll_wait(nothing, &event, 1, 1) == 0);
  }
  return ok;
}

int main() { return report(between_waits()); }
