// Does the one thing that its argument names, in a function of that name with "subject_" in front.

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline))

enum { kTableSize = 1 << 19, kBusyClocks = CLOCKS_PER_SEC / 20, kWaitMicroseconds = 40000 };

static unsigned table[kTableSize];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t is_held;
static void* volatile sink;

// A fixed amount of arithmetic and of cache misses.
OWN_FRAME void subject_compute(void) {
  unsigned state = 1;
  for (int step = 0; step < 6000000; ++step) {
    state = state * 1664525 + 1013904223 + table[state % kTableSize];
    table[(state >> 13) % kTableSize] = state;
  }
}

OWN_FRAME void subject_read(void) {
  const int zeros = open("/dev/zero", O_RDONLY);
  while (clock() < kBusyClocks && read(zeros, table, sizeof table) > 0) {
  }
}

OWN_FRAME void subject_sleep(void) { usleep(kWaitMicroseconds); }

static void* hold_mutex(void* unused) {
  pthread_mutex_lock(&mutex);
  pthread_barrier_wait(&is_held);
  usleep(kWaitMicroseconds);
  pthread_mutex_unlock(&mutex);
  return unused;
}

OWN_FRAME void subject_lock(void) {
  pthread_t holder;
  pthread_barrier_init(&is_held, NULL, 2);
  if (pthread_create(&holder, NULL, hold_mutex, NULL) != 0) return;
  pthread_barrier_wait(&is_held);
  pthread_mutex_lock(&mutex);
  pthread_join(holder, NULL);
}

OWN_FRAME void subject_allocate(void) {
  for (int count = 0; count < 10000; ++count) free(sink = malloc(1000));
}

int main(int count, char** words) {
  if (count != 2) return 2;
  if (strcmp(words[1], "compute") == 0) subject_compute();
  if (strcmp(words[1], "read") == 0) subject_read();
  if (strcmp(words[1], "sleep") == 0) subject_sleep();
  if (strcmp(words[1], "lock") == 0) subject_lock();
  if (strcmp(words[1], "allocate") == 0) subject_allocate();
  return 0;
}
