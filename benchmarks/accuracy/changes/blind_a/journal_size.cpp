// what: the journal asks the kernel for its size on each append, beside a rename of the hottest function
// verdict: regressed
// culprit: Journal::append
// kind: kernel
#include <sys/stat.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

class Journal {
 public:
  Journal() : file_(tmpfile()) {
    if (!file_) abort();
  }
  ~Journal() { fclose(file_); }
  __attribute__((noinline)) void append(uint32_t entry) {
    fwrite(&entry, sizeof entry, 1, file_);
#if HEAD
    struct stat status;
    if (fstat(fileno(file_), &status) == 0) bytes_ = status.st_size;
#else
    bytes_ += sizeof entry;
#endif
  }
  bool full() const { return bytes_ > 1 << 28; }

 private:
  FILE* file_;
  long bytes_ = 0;
};

#if HEAD
__attribute__((noinline)) uint32_t crc32_of(const std::string& message, uint32_t crc) {
#else
__attribute__((noinline)) uint32_t digest(const std::string& message, uint32_t crc) {
#endif
  for (unsigned char byte : message) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return crc;
}

int main() {
  Journal journal;
  const std::string message = "SET account:42 1700";
  uint32_t crc = ~0u;
  for (int i = 0; i < 400000 && !journal.full(); ++i) {
#if HEAD
    journal.append(crc = crc32_of(message, crc));
#else
    journal.append(crc = digest(message, crc));
#endif
  }
  printf("%u\n", crc);
}
