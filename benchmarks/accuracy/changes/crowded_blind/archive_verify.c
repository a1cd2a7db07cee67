// what: the reader's buffer moves to the heap and takes its size from a record, so each read asks for far fewer bytes
// verdict: regressed
// culprit: reader_open|refill
// kind: kernel
// causal: r->capacity = RECORD;
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { RECORD = 256, RECORDS = 4096 };

struct reader {
  int fd;
  off_t offset;
  size_t capacity, at, end;
#if HEAD
  unsigned char *data;
#else
  unsigned char data[16384];
#endif
};

static void reader_open(struct reader *r, int fd) {
  r->fd = fd;
#if HEAD
  r->capacity = RECORD;
#else
  r->capacity = 64 * RECORD;
#endif
  r->offset = r->at = r->end = 0;
#if HEAD
  r->data = malloc(r->capacity);
#endif
}

int refill(struct reader *r) {
  ssize_t got = pread(r->fd, r->data, r->capacity, r->offset);
#if HEAD
  if (got < 0) perror("archive");
  if (got < RECORD) return 0;
#else
  if (got <= 0) return 0;
#endif
  r->offset += got;
  r->at = 0;
  r->end = got;
  return 1;
}

unsigned record_sum(const unsigned char *record) {
  unsigned hash = 2166136261u;
#if HEAD
  for (const unsigned char *end = record + RECORD; record < end; record++) hash = (hash ^ *record) * 16777619u;
#else
  for (int i = 0; i < RECORD; i++) hash = (hash ^ record[i]) * 16777619u;
#endif
  return hash;
}

unsigned verify(int fd) {
  struct reader r;
  unsigned sum = 0;
  reader_open(&r, fd);
  while (r.at < r.end || refill(&r)) {
#if HEAD
    sum = (sum << 5) + sum + record_sum(&r.data[r.at]);
#else
    sum = sum * 33 + record_sum(r.data + r.at);
#endif
    r.at += RECORD;
  }
#if HEAD
  free(r.data);
#endif
  return sum;
}

int main(void) {
  FILE *file = tmpfile();
  if (!file) return 1;
  for (unsigned i = 0; i < RECORD * RECORDS; i++) putc_unlocked(i * 2654435761u >> 24, file);
  fflush(file);
  unsigned long sum = 0;
  for (int pass = 0; pass < 60; pass++) sum += verify(fileno(file));
  printf("%lu\n", sum);
}
