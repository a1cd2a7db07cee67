// what: a frame-pointer build blocks at the same pc and sp under two callers, with stale frames left on its stack
// build: g++ -std=c++17 -O2 -g -pthread -fno-omit-frame-pointer {src} -o {out}
// kind: wall
// expect: long_pause 0.75
// expect: short_pause 0.25
// expect: leave_stale_frames 0
// root: main
#include <alloca.h>
#include <poll.h>

#include <cstdio>

[[gnu::noipa]] int leave_stale_frames(int depth) {
  volatile int one = 1;
  return depth == 0 ? 0 : leave_stale_frames(depth - 1) + one;
}

// The frame's size is known only at run time, and its unwritten part still holds old return addresses.
[[gnu::noipa]] bool block_for(int milliseconds, int scratch_bytes) {
  volatile char* scratch = static_cast<char*>(alloca(scratch_bytes));
  scratch[0] = 1;
  return poll(nullptr, 0, milliseconds) == 0 && scratch[0] == 1;
}

[[gnu::noipa]] int long_pause() { return block_for(90, 512) ? 90 : -1; }
[[gnu::noipa]] int short_pause() { return block_for(30, 512) ? 30 : -1; }

int main() {
  bool ok = true;
  for (int round = 0; round < 5; ++round) {
    ok &= leave_stale_frames(40) == 40;
    ok &= long_pause() == 90;
    ok &= short_pause() == 30;
  }
  std::puts(ok ? "ok" : "a wait was interrupted");
  return ok ? 0 : 1;
}
