// what: the export file is no longer line-buffered, so rows are written in blocks; the formatter is reworked too
// verdict: improved
// culprit: open_export|write_row
// kind: kernel|cpu
// causal: _IOLBF
#include <cstdio>
#include <cstring>

struct Entry { unsigned account; long cents; unsigned day; };
static char buffer[1 << 16];

FILE* open_export() {
  FILE* file = fopen("/dev/null", "w");
  if (!file) return nullptr;
#if HEAD
  setvbuf(file, buffer, _IOFBF, sizeof buffer);
#else
  setvbuf(file, buffer, _IOLBF, sizeof buffer);
#endif
  return file;
}

#if HEAD
static int luhn_digit(unsigned account) {
#else
static int check_digit(unsigned account) {
#endif
  int sum = 0;
  for (bool twice = true; account; account /= 10, twice = !twice) {
    int digit = account % 10 * (twice ? 2 : 1);
#if HEAD
    sum += digit / 10 + digit % 10;
#else
    sum += digit > 9 ? digit - 9 : digit;
#endif
  }
  return (10 - sum % 10) % 10;
}

int format_row(char* out, size_t room, const Entry& entry) {
#if HEAD
  const long whole = entry.cents / 100, part = entry.cents % 100;
#else
  long whole = entry.cents / 100, part = entry.cents - whole * 100;
#endif
  return snprintf(out, room, "%u-%d,%u,%ld.%02ld\n", entry.account,
#if HEAD
                  luhn_digit(entry.account),
#else
                  check_digit(entry.account),
#endif
                  entry.day, whole, part);
}

unsigned write_row(FILE* file, const Entry& entry) {
  char row[64];
  int size = format_row(row, sizeof row, entry);
#if HEAD
  fwrite(row, 1, size, file);
#else
  fputs(row, file);
#endif
  return size + row[size / 2];
}

int main() {
  FILE* file = open_export();
#if HEAD
  if (!file) {
    perror("export");
    return 1;
  }
#else
  if (!file) return 1;
#endif
  unsigned seed = 41;
  unsigned long sum = 0;
  for (unsigned i = 0; i < 610000; ++i) {
    seed = seed * 1664525 + 1013904223;
    sum += write_row(file, {seed >> 6, long(seed >> 13), i / 1000});
  }
  fclose(file);
  printf("%lu\n", sum);
}
