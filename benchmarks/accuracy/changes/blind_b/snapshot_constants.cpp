// what: magic numbers got names in code that spends its time in system calls
// verdict: none
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <vector>

#if HEAD
constexpr size_t kPageBytes = 4096;
constexpr int kPagesPerSnapshot = 32;

#endif
__attribute__((noinline)) long save_snapshot(int fd, const std::vector<char>& page) {
  long written = 0;
#if HEAD
  for (int index = 0; index < kPagesPerSnapshot; ++index) {
    written += pwrite(fd, page.data(), kPageBytes, index * kPageBytes);
  }
#else
  for (int i = 0; i < 32; ++i) written += pwrite(fd, page.data(), 4096, i * 4096);
#endif
  return written;
}

int main() {
  const int fd = memfd_create("snapshot", 0);
  if (fd < 0) return 1;
  std::vector<char> page(4096);
  long written = 0;
  for (int version = 0; version < 5000; ++version) {
    page[version % 4096] = version;
    written += save_snapshot(fd, page);
  }
  printf("%ld\n", written);
}
