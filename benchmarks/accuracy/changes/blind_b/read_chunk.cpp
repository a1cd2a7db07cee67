// what: a macro shrank the read buffer, so the unchanged reader makes more system calls
// verdict: regressed
// culprit: Reader::refill|READ_CHUNK
// kind: kernel
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <string_view>

#if HEAD
#define READ_CHUNK 128
#else
#define READ_CHUNK 16384
#endif

class Reader {
 public:
  explicit Reader(int fd) : fd_(fd) {}
  __attribute__((noinline)) std::string_view refill() {
    const ssize_t got = pread(fd_, buffer_, READ_CHUNK, offset_);
    if (got <= 0) return {};
    offset_ += got;
    return {buffer_, static_cast<size_t>(got)};
  }

 private:
  int fd_;
  off_t offset_ = 0;
  char buffer_[READ_CHUNK];
};

__attribute__((noinline)) uint64_t fingerprint(std::string_view bytes, uint64_t hash) {
  for (unsigned char byte : bytes) hash = (hash ^ byte) * 1099511628211ULL;
  return hash;
}

int main() {
  FILE* log = tmpfile();
  if (!log) return 1;
  for (int i = 0; i < 10000; ++i) fprintf(log, "GET /items/%d 200\n", i);
  fflush(log);
  uint64_t hash = 1;
  for (int pass = 0; pass < 300; ++pass) {
    Reader reader(fileno(log));
    for (std::string_view chunk; !(chunk = reader.refill()).empty();) hash = fingerprint(chunk, hash);
  }
  printf("%lu\n", hash);
}
