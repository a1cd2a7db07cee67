// Writes the trace, from which whyslow can tell when a build or one compiler's output has gone stale.
#include "workflows/build/shim/trace_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static char trace_file[PATH_MAX];
static char job[18];
static bool inherits_job;

// FNV-1a, with the closing zero.
static unsigned long long hash_text(unsigned long long hash, const char* text) {
  do hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
  while (*text++ != 0);
  return hash;
}

const char* start_trace(char** words) {
  const char* file = getenv(WHYSLOW_TRACE_VARIABLE);
  snprintf(trace_file, sizeof trace_file, "%s", file != NULL ? file : "");
  const char first = strcmp(basename(words[0]), "git") == 0 ? WHYSLOW_GIT_JOB : '0';
  char folder[PATH_MAX];
  unsigned long long hash = hash_text(0xcbf29ce484222325, getcwd(folder, sizeof folder) != NULL ? folder : "");
  for (; *words != NULL; ++words) hash = hash_text(hash, *words);
  const char* inherited = getenv(WHYSLOW_JOB_VARIABLE);
  inherits_job = inherited != NULL;
  if (inherits_job) {
    snprintf(job, sizeof job, "%s", inherited);
  } else {
    snprintf(job, sizeof job, "%c%llx", first, hash);
  }
  return job;
}

bool is_compiling(void) { return inherits_job; }

// Its path with a closing slash, and the length of that.
static size_t name_folder(int folder, char name[PATH_MAX]) {
  char link[32];
  if (folder != AT_FDCWD) snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
  const long length = folder == AT_FDCWD ? syscall(SYS_getcwd, name, PATH_MAX) - 1 : readlink(link, name, PATH_MAX - 1);
  if (length <= 0) return 0;
  name[length] = '/';
  return length + 1;
}

// The file is opened each time: a descriptor that stayed open would be the program's to close or reuse.
void trace_at(enum AccessKind kind, int folder, const char* path) {
  if (*trace_file == 0 || *path == 0) return;
  const int saved = errno;
  const int file = (int)syscall(SYS_openat, AT_FDCWD, trace_file, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file >= 0) {
    char letter = (char)kind, prefix[PATH_MAX];
    const struct iovec parts[] = {{&letter, 1},
                                  {job, strlen(job)},
                                  {"\t", 1},
                                  {prefix, *path == '/' ? 0 : name_folder(folder, prefix)},
                                  {(char*)path, strlen(path) + 1}};
    syscall(SYS_writev, file, parts, sizeof parts / sizeof *parts);
    syscall(SYS_close, file);
  }
  errno = saved;
}

void trace(enum AccessKind kind, const char* path) { trace_at(kind, AT_FDCWD, path); }
