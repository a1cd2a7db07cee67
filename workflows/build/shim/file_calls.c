// Reports the files that a process reads, writes and looks for. Most calls go straight to the kernel: allocators open
// files while they start, when dlsym would call back into them.
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "workflows/build/shim/tools.h"
#include "workflows/build/shim/trace_writer.h"

// Another name for one of these functions, whose types differ only in name.
#define ALSO_AS(name, function) __asm__(".globl " #name "\n.type " #name ", %function\n.set " #name ", " #function)

static int looked_for(long result, int folder, const char* path) {
  if (result < 0 && (errno == ENOENT || errno == ENOTDIR)) trace_at(kMissed, folder, path);
  if (result >= 0 && path != NULL && is_compiling()) trace_at(kFound, folder, path);
  return (int)result;
}

static int opened(int result, int folder, const char* path, int flags) {
  if (result < 0 || (flags & O_PATH) != 0) return looked_for(result, folder, path);
  const bool writes = (flags & O_ACCMODE) != O_RDONLY;
  if (!writes || (is_compiling() && (flags & (O_TRUNC | O_EXCL)) == 0)) trace_at(kRead, folder, path);
  if (writes) trace_at(kWrote, folder, path);
  return result;
}

static int open_traced(int folder, const char* path, int flags, va_list rest) {
  const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  return opened((int)syscall(SYS_openat, folder, path, flags, has_mode ? va_arg(rest, int) : 0), folder, path, flags);
}

EXPORTED int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int descriptor = open_traced(AT_FDCWD, path, flags, rest);
  va_end(rest);
  return descriptor;
}
ALSO_AS(open64, open);
ALSO_AS(__open_2, open);
ALSO_AS(__open64_2, open);

EXPORTED int openat(int folder, const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int descriptor = open_traced(folder, path, flags, rest);
  va_end(rest);
  return descriptor;
}
ALSO_AS(openat64, openat);
ALSO_AS(__openat_2, openat);
ALSO_AS(__openat64_2, openat);

static FILE* opened_stream(FILE* stream, const char* path, const char* mode) {
  const int flags = *mode == 'w' ? O_RDWR | O_TRUNC : *mode == 'a' || strchr(mode, '+') != NULL ? O_RDWR : O_RDONLY;
  if (path != NULL) opened(stream != NULL ? 0 : -1, AT_FDCWD, path, flags);
  return stream;
}

EXPORTED FILE* fopen(const char* path, const char* mode) {
  const __typeof__(&fopen) next = dlsym(RTLD_NEXT, "fopen");
  return opened_stream(next(path, mode), path, mode);
}
ALSO_AS(fopen64, fopen);

EXPORTED FILE* freopen(const char* path, const char* mode, FILE* stream) {
  const __typeof__(&freopen) next = dlsym(RTLD_NEXT, "freopen");
  return opened_stream(next(path, mode, stream), path, mode);
}
ALSO_AS(freopen64, freopen);

static void listed(bool succeeded, int folder, const char* path) {
  // make lists every folder that it meets. What a makefile asks of one goes through glob.
  if (is_named(program_invocation_name, " make gmake ")) return;
  succeeded ? trace_at(kListed, folder, path) : (void)looked_for(-1, folder, path);
}

EXPORTED DIR* opendir(const char* path) {
  const __typeof__(&opendir) next = dlsym(RTLD_NEXT, "opendir");
  DIR* listing = next(path);
  listed(listing != NULL, AT_FDCWD, path);
  return listing;
}

EXPORTED DIR* fdopendir(int folder) {
  const __typeof__(&fdopendir) next = dlsym(RTLD_NEXT, "fdopendir");
  DIR* listing = next(folder);
  listed(listing != NULL, folder, ".");
  return listing;
}

EXPORTED int scandir(const char* path, struct dirent*** entries, int (*keeps)(const struct dirent*),
                     int (*compare)(const struct dirent**, const struct dirent**)) {
  const __typeof__(&scandir) next = dlsym(RTLD_NEXT, "scandir");
  const int count = next(path, entries, keeps, compare);
  listed(count >= 0, AT_FDCWD, path);
  return count;
}
ALSO_AS(scandir64, scandir);

EXPORTED int glob(const char* pattern, int flags, int (*on_error)(const char*, int), glob_t* matches) {
  const __typeof__(&glob) next = dlsym(RTLD_NEXT, "glob");
  trace(kWildcard, pattern);
  return next(pattern, flags, on_error, matches);
}
ALSO_AS(glob64, glob);

EXPORTED int fstatat(int folder, const char* path, void* status, int flags) {
  return looked_for(syscall(SYS_newfstatat, folder, path, status, flags), folder, path);
}
EXPORTED int stat(const char* path, void* status) { return fstatat(AT_FDCWD, path, status, 0); }
EXPORTED int lstat(const char* path, void* status) { return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW); }
ALSO_AS(fstatat64, fstatat);
ALSO_AS(stat64, stat);
ALSO_AS(lstat64, lstat);

// Tools that were built for a glibc before 2.33, such as conda's compilers, call these.
EXPORTED int __xstat(int version __attribute__((unused)), const char* path, void* status) { return stat(path, status); }
EXPORTED int __lxstat(int version __attribute__((unused)), const char* path, void* status) {
  return lstat(path, status);
}
ALSO_AS(__xstat64, __xstat);
ALSO_AS(__lxstat64, __lxstat);

EXPORTED int statx(int folder, const char* path, int flags, unsigned mask, void* status) {
  return looked_for(syscall(SYS_statx, folder, path, flags, mask, status), folder, path);
}

EXPORTED int access(const char* path, int mode) {
  return looked_for(syscall(SYS_faccessat, AT_FDCWD, path, mode), AT_FDCWD, path);
}

EXPORTED int faccessat(int folder, const char* path, int mode, int flags) {
  const __typeof__(&faccessat) next = dlsym(RTLD_NEXT, "faccessat");
  return looked_for(next(folder, path, mode, flags), folder, path);
}

// A second name for a file keeps its content when the first is replaced, as a copy would.
EXPORTED int linkat(int folder, const char* path, int new_folder, const char* new_path, int flags) {
  const int result = (int)syscall(SYS_linkat, folder, path, new_folder, new_path, flags);
  if (opened(result, folder, path, O_RDONLY) == 0) opened(0, new_folder, new_path, O_RDWR | O_EXCL);
  return result;
}
EXPORTED int link(const char* path, const char* new_path) { return linkat(AT_FDCWD, path, AT_FDCWD, new_path, 0); }

EXPORTED int rename(const char* path, const char* new_path) {
  const int result = renameat(AT_FDCWD, path, AT_FDCWD, new_path);
  return result == 0 ? opened(0, AT_FDCWD, new_path, O_RDWR | O_TRUNC) : result;
}
