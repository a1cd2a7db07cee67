// what: a child process got slower while its parent waits
// verdict: regressed
// culprit: convert_file
// kind: cpu
#include "work.h"
#include <sys/wait.h>
#include <unistd.h>

NOINLINE uint64_t convert_file(uint64_t file) {
#if HEAD
  file = mix(file, 3000000);
#endif
  return mix(file, 4000000);
}

NOINLINE int run_job(int file) {
  if (fork() == 0) _exit(convert_file(file) % 2);
  int status = 0;
  wait(&status);
  return status;
}

int main() {
  uint64_t sum = 0;
  for (int file = 0; file < 5; ++file) sum += run_job(file);
  return finish(sum);
}
