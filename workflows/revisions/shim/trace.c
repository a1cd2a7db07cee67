// Notes which files a build reads, so that whyslow can tell when its result has gone stale.
#include "workflows/revisions/shim/trace.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "workflows/revisions/shim/protocol.h"

#define EXPORTED __attribute__((visibility("default")))

static char trace_file[PATH_MAX];
static char job[17];

// FNV-1a, with the closing zero.
static unsigned long long hash_text(unsigned long long hash, const char* text) {
  do hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
  while (*text++ != 0);
  return hash;
}

const char* start_trace(char** words) {
  const char* file = getenv(WHYSLOW_TRACE_VARIABLE);
  snprintf(trace_file, sizeof trace_file, "%s", file != NULL ? file : "");
  char folder[PATH_MAX];
  unsigned long long hash = hash_text(0xcbf29ce484222325, getcwd(folder, sizeof folder) != NULL ? folder : "");
  for (; *words != NULL; ++words) hash = hash_text(hash, *words);
  const char* inherited = getenv(WHYSLOW_JOB_VARIABLE);
  if (inherited != NULL) {
    snprintf(job, sizeof job, "%s", inherited);
  } else {
    snprintf(job, sizeof job, "%llx", hash);
  }
  return job;
}

// The file is opened each time: a descriptor that stayed open would be the program's to close or reuse.
void trace(const char* label, const char* path) {
  const int file = (int)syscall(SYS_openat, AT_FDCWD, trace_file, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return;
  const struct iovec parts[] = {{(char*)label, strlen(label)}, {"\t", 1}, {(char*)path, strlen(path) + 1}};
  syscall(SYS_writev, file, parts, 3);
  close(file);
}

static void trace_descriptor(int descriptor) {
  if (descriptor < 0 || *trace_file == 0) return;
  const int saved = errno;
  char link[32], path[PATH_MAX];
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  const ssize_t length = readlink(link, path, sizeof path - 1);
  if (length > 0) {
    path[length] = 0;
    trace(job, path);
  }
  errno = saved;
}

// Straight to the kernel: allocators open files while they start, when dlsym would call back into them.
static int open_traced(int folder, const char* path, int flags, va_list rest) {
  const int has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const int descriptor = (int)syscall(SYS_openat, folder, path, flags, has_mode ? va_arg(rest, int) : 0);
  if ((flags & (O_ACCMODE | O_PATH)) == O_RDONLY) trace_descriptor(descriptor);
  return descriptor;
}

EXPORTED int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int descriptor = open_traced(AT_FDCWD, path, flags, rest);
  va_end(rest);
  return descriptor;
}

EXPORTED int openat(int folder, const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int descriptor = open_traced(folder, path, flags, rest);
  va_end(rest);
  return descriptor;
}

EXPORTED FILE* fopen(const char* path, const char* mode) {
  FILE* (*next)(const char*, const char*) = dlsym(RTLD_NEXT, "fopen");
  FILE* stream = next(path, mode);
  if (stream != NULL && mode[0] == 'r') trace_descriptor(fileno(stream));
  return stream;
}

EXPORTED DIR* opendir(const char* path) {
  DIR* (*next)(const char*) = dlsym(RTLD_NEXT, "opendir");
  DIR* listing = next(path);
  if (listing != NULL) trace_descriptor(dirfd(listing));
  return listing;
}

EXPORTED int open64(const char*, int, ...) __attribute__((alias("open")));
EXPORTED int openat64(int, const char*, int, ...) __attribute__((alias("openat")));
EXPORTED FILE* fopen64(const char*, const char*) __attribute__((alias("fopen")));
