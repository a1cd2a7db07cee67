// Runs libprofiler in every process. Left to itself it misses forked children and all that end by _exit or exec, and
// its timer survives exec and can kill the new program.

#include <fcntl.h>
#include <gperftools/profiler.h>
#include <pthread.h>
#include <sys/stat.h>

#include <cstdarg>
#include <cstring>
#include <utility>

#include "profilers/agent/wrap.h"
#include "profilers/gperftools/preload/output.h"

namespace whyslow::profilers::gperftools {
namespace {

OutputFiles files;
pid_t profiled_process;  // A child of vfork shares these variables, but has no timer.
int profile_descriptor;
pthread_mutex_t fork_lock = PTHREAD_MUTEX_INITIALIZER;

void start() {
  const int saved_errno = errno;
  if (files.choose_new_names()) {
    // libprofiler does not tell its descriptor, but it will get the lowest free one.
    close(profile_descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC));
    if (ProfilerStart(files.samples) != 0) {
      profiled_process = getpid();
      fcntl(profile_descriptor, F_SETFD, FD_CLOEXEC);
    }
  }
  errno = saved_errno;
}

// libprofiler prints a summary, which must not become part of the program's output.
void stop_quietly() {
  const auto pass_others = [](void*, const char* text, std::size_t size) -> ssize_t {
    return size >= 8 && std::memcmp(text, "PROFILE:", 8) == 0 ? static_cast<ssize_t>(size) : write(2, text, size);
  };
  static FILE* const filter = fopencookie(nullptr, "w", {.write = pass_others});
  setvbuf(filter, nullptr, _IONBF, 0);
  FILE* const original = std::exchange(stderr, filter);
  ProfilerStop();
  stderr = original;
}

// True if this process was being profiled.
bool stop() {
  if (profiled_process != getpid()) return false;
  profiled_process = 0;
  struct stat held {};
  struct stat named {};
  const bool is_intact = fstat(profile_descriptor, &held) == 0 && stat(files.samples, &named) == 0 &&
                         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
  if (is_intact) {
    stop_quietly();
    return true;
  }
  // The program closed the descriptor, and may have given its number to a file of its own.
  const int flags = fcntl(profile_descriptor, F_GETFD);
  const int programs_file = fcntl(profile_descriptor, F_DUPFD_CLOEXEC, 0);
  int reopened = open(files.samples, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (reopened < 0) reopened = open("/dev/null", O_WRONLY | O_CLOEXEC);
  if (reopened != profile_descriptor) {
    dup2(reopened, profile_descriptor);
    close(reopened);
  }
  stop_quietly();
  if (programs_file >= 0) {
    dup3(programs_file, profile_descriptor, (flags & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0);
    close(programs_file);
  }
  return true;
}

[[gnu::constructor]] void on_load() {
  start();
  // Stopped across a fork, so that the child inherits neither the parent's samples nor a lock that a signal holds.
  const auto before = [] {
    pthread_mutex_lock(&fork_lock);
    stop();
  };
  const auto after = [] {
    start();
    pthread_mutex_unlock(&fork_lock);
  };
  pthread_atfork(before, after, after);
}

[[gnu::destructor]] void on_unload() { stop(); }

template <typename Function, typename... Arguments>
int replace_program(Function exec, Arguments... arguments) {
  const bool was_profiled = stop();
  const int failure = exec(arguments...);
  if (was_profiled) start();
  return failure;
}

// Calls `exec` with the words of an execl call and, if asked for, the environment that follows them.
template <typename Function>
int replace_with_listed(Function exec, const char* file, const char* first, va_list rest, bool has_environment) {
  va_list counted;
  va_copy(counted, rest);
  std::size_t count = 1;
  while (va_arg(counted, char*) != nullptr) ++count;
  va_end(counted);
  auto** words = static_cast<char**>(alloca((count + 1) * sizeof(char*)));
  words[0] = const_cast<char*>(first);
  for (std::size_t at = 1; at <= count; ++at) words[at] = va_arg(rest, char*);
  return replace_program(exec, file, words, has_environment ? va_arg(rest, char**) : environ);
}

}  // namespace

#define WRAP_LISTED(name, by_array, has_environment)                                             \
  WRAP(int, name, (const char* file, const char* first, ...)) {                                  \
    va_list rest;                                                                                \
    va_start(rest, first);                                                                       \
    const int failure = replace_with_listed(NEXT(by_array), file, first, rest, has_environment); \
    va_end(rest);                                                                                \
    return failure;                                                                              \
  }

WRAP_LISTED(execl, execve, false)
WRAP_LISTED(execle, execve, true)
WRAP_LISTED(execlp, execvpe, false)

using Words = char* const*;
WRAP(int, execv, (const char* file, Words words)) { return replace_program(NEXT(execv), file, words); }
WRAP(int, execvp, (const char* file, Words words)) { return replace_program(NEXT(execvp), file, words); }
WRAP(int, execve, (const char* file, Words words, Words with)) {
  return replace_program(NEXT(execve), file, words, with);
}
WRAP(int, execvpe, (const char* file, Words words, Words with)) {
  return replace_program(NEXT(execvpe), file, words, with);
}
WRAP(int, fexecve, (int file, Words words, Words with)) { return replace_program(NEXT(fexecve), file, words, with); }

WRAP(void, _exit, (int status)) {
  stop();
  NEXT(_exit)(status);
}
WRAP(void, _Exit, (int status)) { wrapped__exit(status); }

}  // namespace whyslow::profilers::gperftools
