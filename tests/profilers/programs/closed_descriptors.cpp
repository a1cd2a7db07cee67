// what: the program closes every descriptor, reuses the numbers for a file of its own, and then execs itself
// build: g++ -std=c++17 -O2 -g -pthread {src} -o {out}
// kind: alloc
// expect: before_close 0.25
// expect: after_close 0.5
// expect: after_exec 0.25
// root: main
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

[[gnu::always_inline]] inline void churn(int blocks) {
  for (int i = 0; i < blocks; ++i) {
    void* block = std::malloc(65536);
    explicit_bzero(block, 65536);
    std::free(block);
  }
}

[[gnu::noipa]] void before_close() { churn(140000); }
[[gnu::noipa]] void after_close() { churn(280000); }
[[gnu::noipa]] void after_exec() { churn(140000); }

int main(int argc, char** argv) {
  constexpr int kFirst = 3, kLast = 63;
  if (argc == 1) {
    before_close();
    closefrom(kFirst);
    const int own_file = memfd_create("empty", 0);
    for (int number = own_file + 1; number <= kLast; ++number) dup2(own_file, number);
    after_close();
    execl("/proc/self/exe", argv[0], "again", nullptr);
    std::puts("exec failed");
    return 1;
  }
  after_exec();
  bool ok = true;
  for (int number = kFirst; number <= kLast; ++number) {
    struct stat file;
    ok &= fstat(number, &file) == 0 && S_ISREG(file.st_mode) && file.st_size == 0;
  }
  std::puts(ok ? "ok" : "a descriptor of the program was closed or written to");
  return ok ? 0 : 1;
}
