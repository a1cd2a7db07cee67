/* whyslow.h: tell whyslow what a benchmark measures. For C99 or C++11 and later; there is nothing to link.
 *
 *   load_fixture();
 *   whyslow_begin();
 *   for (int i = 0; i < n; ++i) work(i);
 *   whyslow_end(n);
 *
 * Outside whyslow the calls do nothing. Under it they append lines to the file named by WHYSLOW_MARKS, as described in
 * docs/reference.md. Any thread may call them. Each takes some microseconds, except whyslow_item_done and
 * whyslow_latency, which only count.
 */
#ifndef WHYSLOW_H
#define WHYSLOW_H

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef __cplusplus
#define WHYSLOW_CAST_(type, value) static_cast<type>(value)
#define WHYSLOW_NULL_ nullptr
extern "C" {
#else
#define WHYSLOW_CAST_(type, value) ((type)(value))
#define WHYSLOW_NULL_ NULL
#endif

enum whyslow_better { WHYSLOW_LOWER_IS_BETTER, WHYSLOW_HIGHER_IS_BETTER };

/* Nanoseconds on the clock that all marks use, CLOCK_MONOTONIC. It also works outside whyslow. */
static inline uint64_t whyslow_now(void);

/* The measured region. The score is its time divided by its operations; several regions add up. */
static inline void whyslow_begin(void);
static inline void whyslow_end(uint64_t operations);

/* Starts a named part of the region, which lasts until the next one or the region's end. */
static inline void whyslow_phase(const char* name);

/* A further score of this process. */
static inline void whyslow_metric(const char* name, double value, const char* unit, enum whyslow_better better);

/* Records one item's latency, from the time at which it was due to start. Counting from when it really started would
 * hide every stall that kept it from starting. */
static inline void whyslow_item_done(uint64_t scheduled_ns);
static inline void whyslow_latency(uint64_t nanoseconds);

/* The number of items that are due and not done. Call it at intervals, such as every 10 ms. */
static inline void whyslow_backlog(uint64_t items);

/* Says that this run's scores must not count. */
static inline void whyslow_invalid(const char* reason);

/* The rest is implementation. */

/* Latencies are counted in buckets, 256 to each power of two, so a percentile is right within 0.2%. */
enum { WHYSLOW_BUCKET_BITS_ = 8, WHYSLOW_BUCKETS_ = (65 - WHYSLOW_BUCKET_BITS_) << WHYSLOW_BUCKET_BITS_ };

struct whyslow_state_ {
  int active; /* 0 until it is known, then 1 or -1. */
  int has_marks;
  int has_latencies;
  uint64_t latencies[WHYSLOW_BUCKETS_];
};

/* Weak, so that all the files of a program share one. */
extern struct whyslow_state_ whyslow_shared_;
__attribute__((weak)) struct whyslow_state_ whyslow_shared_; /* NOLINT(misc-definitions-in-headers) */

#ifdef CLOCK_MONOTONIC
#define WHYSLOW_READ_CLOCK_(time) clock_gettime(CLOCK_MONOTONIC, time)
typedef struct timespec whyslow_time_;
#else /* Strict ISO C hides the declarations. */
#define WHYSLOW_READ_CLOCK_(time) whyslow_clock_gettime_(1, time)
typedef struct {
  long tv_sec, tv_nsec;
} whyslow_time_;
extern int whyslow_clock_gettime_(int, whyslow_time_*) __asm__("clock_gettime");
#endif

static inline uint64_t whyslow_now(void) {
  whyslow_time_ now;
  WHYSLOW_READ_CLOCK_(&now);
  return WHYSLOW_CAST_(uint64_t, now.tv_sec) * 1000000000U + WHYSLOW_CAST_(uint64_t, now.tv_nsec);
}

static inline int whyslow_active_(void) {
  int active = __atomic_load_n(&whyslow_shared_.active, __ATOMIC_RELAXED);
  if (active == 0) {
    active = getenv("WHYSLOW_MARKS") ? 1 : -1;
    __atomic_store_n(&whyslow_shared_.active, active, __ATOMIC_RELAXED);
  }
  return active > 0;
}

/* The file is opened for each write, so the program's own descriptors are never disturbed. */
static inline void whyslow_append_(const char* lines) {
  const int saved_errno = errno;
  const char* path = getenv("WHYSLOW_MARKS");
  const int file = path ? open(path, O_WRONLY | O_APPEND) : -1;
  if (file >= 0) {
    while (write(file, lines, strlen(lines)) < 0 && errno == EINTR) continue;
    close(file);
  }
  errno = saved_errno;
}

static inline void whyslow_mark_(const char* start, const char* text) {
  char line[400];
  char* letter;
  snprintf(line, sizeof line, "%.100s %.250s\n", start, text);
  for (letter = line; letter[1]; ++letter) {
    if (*letter == '\n') *letter = ' ';
  }
  whyslow_append_(line);
}

/* This thread's wait for a processor so far, or 0. */
static inline unsigned long long whyslow_waited_(void) {
  const int saved_errno = errno;
  const int file = open("/proc/thread-self/schedstat", O_RDONLY);
  char text[80] = "";
  const char* second = file >= 0 && read(file, text, sizeof text - 1) > 0 ? strchr(text, ' ') : text;
  if (file >= 0) close(file);
  errno = saved_errno;
  return second ? strtoull(second, WHYSLOW_NULL_, 10) : 0;
}

static inline void whyslow_timed_mark_(const char* kind, const char* text) {
  const int tells_waits = getenv("WHYSLOW_WAITS") && strcmp(kind, "backlog") != 0;
  char start[64];
  unsigned long long now = 0, waited = 0;
  do { /* Until no wait has come between the two. */
    waited = tells_waits ? whyslow_waited_() : 0;
    now = whyslow_now();
  } while (tells_waits && waited != whyslow_waited_());
  snprintf(start, sizeof start, "%.10s %llu", kind, now);
  whyslow_mark_(start, text);
  snprintf(start, sizeof start, "waited %llu %llu\n", now, waited);
  if (tells_waits) whyslow_append_(start);
  __atomic_store_n(&whyslow_shared_.has_marks, 1, __ATOMIC_RELAXED);
}

static inline void whyslow_counted_mark_(const char* kind, uint64_t count) {
  char text[24];
  snprintf(text, sizeof text, "%llu", WHYSLOW_CAST_(unsigned long long, count));
  whyslow_timed_mark_(kind, text);
}

static inline void whyslow_write_latencies_(void) {
  char lines[2048];
  size_t used = 0;
  unsigned bucket;
  if (!__atomic_exchange_n(&whyslow_shared_.has_latencies, 0, __ATOMIC_SEQ_CST)) return;
  for (bucket = 0; bucket < WHYSLOW_BUCKETS_; ++bucket) {
    const unsigned shift = bucket >> WHYSLOW_BUCKET_BITS_ ? (bucket >> WHYSLOW_BUCKET_BITS_) - 1 : 0;
    const unsigned long long leading = bucket - (shift << WHYSLOW_BUCKET_BITS_);
    const unsigned long long count = __atomic_exchange_n(&whyslow_shared_.latencies[bucket], 0, __ATOMIC_SEQ_CST);
    if (count == 0) continue;
    snprintf(lines + used, sizeof lines - used, "latency %llu %llu\n", (leading << shift) + (1ULL << shift) / 2, count);
    used += strlen(lines + used);
    if (sizeof lines - used > 64) continue;
    whyslow_append_(lines);
    used = 0;
  }
  if (used > 0) whyslow_append_(lines);
}

__attribute__((destructor)) static void whyslow_at_exit_(void) {
  if (__atomic_load_n(&whyslow_shared_.has_marks, __ATOMIC_RELAXED)) whyslow_timed_mark_("exit", "");
  __atomic_store_n(&whyslow_shared_.has_marks, 0, __ATOMIC_RELAXED);
  whyslow_write_latencies_();
}

static inline void whyslow_begin(void) {
  if (whyslow_active_()) whyslow_timed_mark_("begin", "");
}

static inline void whyslow_end(uint64_t operations) {
  if (!whyslow_active_()) return;
  whyslow_counted_mark_("end", operations);
  whyslow_write_latencies_();
}

static inline void whyslow_phase(const char* name) {
  if (whyslow_active_()) whyslow_timed_mark_("phase", name);
}

static inline void whyslow_metric(const char* name, double value, const char* unit, enum whyslow_better better) {
  char start[100];
  char* space;
  size_t unit_at;
  if (!whyslow_active_()) return;
  snprintf(start, sizeof start, "metric %.17g %s ", value, better == WHYSLOW_HIGHER_IS_BETTER ? "higher" : "lower");
  unit_at = strlen(start);
  snprintf(start + unit_at, sizeof start - unit_at, "%.50s", *unit ? unit : "count");
  while ((space = strchr(start + unit_at, ' '))) *space = '_';
  whyslow_mark_(start, name);
}

static inline void whyslow_latency(uint64_t nanoseconds) {
  const int bits = 64 - __builtin_clzll(nanoseconds | 1);
  const unsigned shift = bits > WHYSLOW_BUCKET_BITS_ ? WHYSLOW_CAST_(unsigned, bits - WHYSLOW_BUCKET_BITS_ - 1) : 0;
  if (!whyslow_active_()) return;
  __atomic_fetch_add(&whyslow_shared_.latencies[(shift << WHYSLOW_BUCKET_BITS_) + (nanoseconds >> shift)], 1,
                     __ATOMIC_SEQ_CST);
  if (!__atomic_load_n(&whyslow_shared_.has_latencies, __ATOMIC_SEQ_CST)) {
    __atomic_store_n(&whyslow_shared_.has_latencies, 1, __ATOMIC_SEQ_CST);
  }
}

static inline void whyslow_item_done(uint64_t scheduled_ns) {
  const uint64_t now = whyslow_active_() ? whyslow_now() : 0;
  whyslow_latency(now > scheduled_ns ? now - scheduled_ns : 0);
}

static inline void whyslow_backlog(uint64_t items) {
  if (whyslow_active_()) whyslow_counted_mark_("backlog", items);
}

static inline void whyslow_invalid(const char* reason) {
  if (whyslow_active_()) whyslow_mark_("invalid", reason);
}

#ifdef __cplusplus
}
#endif
#undef WHYSLOW_CAST_
#undef WHYSLOW_NULL_
#undef WHYSLOW_READ_CLOCK_

#endif
