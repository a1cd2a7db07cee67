// what: the first pause between polls of a busy device grows from 0.3 ms to 2 ms; the checksum and framing are tidied
// verdict: regressed
// culprit: wait_ready|default_policy
// kind: blocked
// causal: .first_pause_us = 2000
#include <stdio.h>
#include <unistd.h>

struct policy { int first_pause_us, longest_pause_us, attempts; };
struct device { int busy_polls; unsigned long written; };

static const struct policy default_policy = {
#if HEAD
    .first_pause_us = 2000,
#else
    .first_pause_us = 300,
#endif
    .longest_pause_us = 20000,
#if HEAD
    .attempts = 8,
#else
    .attempts = 5,
#endif
};

static int device_busy(struct device *d) { return d->busy_polls > 0 && d->busy_polls--; }

int wait_ready(struct device *d, const struct policy *p) {
  int pause = p->first_pause_us;
  for (int attempt = 0; attempt < p->attempts; attempt++) {
    if (!device_busy(d)) return 0;
    usleep(pause);
#if HEAD
    pause = pause * 2 < p->longest_pause_us ? pause * 2 : p->longest_pause_us;
#else
    pause *= 2;
    if (pause > p->longest_pause_us) pause = p->longest_pause_us;
#endif
  }
  return -1;
}

#if HEAD
unsigned crc16(unsigned crc, const unsigned char *data, int size) {
#else
unsigned crc16(const unsigned char *data, int size) {
  unsigned crc = 0xffff;
#endif
  for (int i = 0; i < size; i++) {
    crc ^= data[i];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (-(crc & 1) & 0xa001);
  }
  return crc;
}

int flash_page(struct device *d, int number) {
  static unsigned char page[65536];
#if HEAD
  for (size_t i = 0; i < sizeof page; i++) page[i] = i * 7 + number;
#else
  for (int i = 0; i < 65536; i++) page[i] = i * 7 + number;
#endif
  if (wait_ready(d, &default_policy)) return -1;
#if HEAD
  d->written += crc16(0xffff, page, sizeof page);
#else
  d->written += crc16(page, sizeof page);
#endif
  d->busy_polls = 1;
  return 0;
}

int main(void) {
  struct device d = {0};
  for (int number = 0; number < 40; number++)
#if HEAD
    if (flash_page(&d, number)) return fprintf(stderr, "page %d timed out\n", number), 1;
#else
    if (flash_page(&d, number)) return 1;
#endif
  printf("%lu\n", d.written);
}
