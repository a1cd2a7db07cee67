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

#include "workflows/build/shim/tools.h"

static char trace_file[PATH_MAX];
static char root[PATH_MAX];
static char job[kJobSize];
static bool inherits_job;

// FNV-1a, with the closing zero and without the copy's path, so that a job has one name in all copies.
static unsigned long long hash_text(unsigned long long hash, const char* text) {
  const size_t root_length = strlen(root);
  do {
    if (root_length > 0 && *text == *root && strncmp(text, root, root_length) == 0) text += root_length;
    hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
  } while (*text++ != 0);
  return hash;
}

static enum JobKind kind_of_job(char* const* words) {
  if (strcmp(basename(words[0]), "git") == 0) return kGitJob;
  if (is_named(words[0], " cmake ")) return kCMakeJob;
  if (is_named(words[0], " ar ") && words[1] != NULL) return strchr(words[1], 'r') != NULL ? kArchiveJob : kLinkJob;
  return is_named(words[0], WHYSLOW_C_COMPILERS) && !has_any(words, " -c -E -S ") ? kLinkJob : kOtherJob;
}

static bool is_object(const char* word) {
  const char* extension = strrchr(word, '.');
  return extension != NULL && strcmp(extension, ".o") == 0;
}

void name_job(char* const* words, char name[kJobSize]) {
  const enum JobKind kind = kind_of_job(words);
  char folder[PATH_MAX];
  unsigned long long hash = hash_text(0xcbf29ce484222325, getcwd(folder, sizeof folder) != NULL ? folder : "");
  for (; *words != NULL; ++words) {
    if ((kind != kLinkJob && kind != kArchiveJob) || !is_object(*words)) hash = hash_text(hash, *words);
  }
  snprintf(name, kJobSize, "%c%llx", kind, hash);
}

static void copy_variable(const char* name, char* value, size_t size) {
  const char* set = getenv(name);
  snprintf(value, size, "%s", set != NULL ? set : "");
}

const char* start_trace(char** words) {
  copy_variable(WHYSLOW_TRACE_VARIABLE, trace_file, sizeof trace_file);
  copy_variable(WHYSLOW_ROOT_VARIABLE, root, sizeof root);
  copy_variable(WHYSLOW_JOB_VARIABLE, job, sizeof job);
  inherits_job = *job != 0;
  if (!inherits_job) name_job(words, job);
  return job;
}

bool is_in_copy(const char* path) { return strncmp(path, root, strlen(root)) == 0; }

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
