// Runs libprofiler in every process. Left to itself it misses forked children and all that end by _exit or exec, and
// its timer survives exec and can kill the new program.

#include <fcntl.h>
#include <gperftools/profiler.h>
#include <pthread.h>
#include <sys/stat.h>

#include <cstring>
#include <utility>

#include "profilers/agent/exec_family.h"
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

using agent::with_listed;
using agent::Words;

template <typename Exec>
int replace_program(Words environment, Exec exec) {
  const bool was_profiled = stop();
  const int failure = exec(environment);
  if (was_profiled) start();
  return failure;
}

}  // namespace

WRAP_EXEC_FAMILY(replace_program)

WRAP(void, _exit, (int status)) {
  stop();
  NEXT(_exit)(status);
}
WRAP(void, _Exit, (int status)) { wrapped__exit(status); }

}  // namespace whyslow::profilers::gperftools
