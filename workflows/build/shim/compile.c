// A compiler's side of the object cache.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workflows/build/shim/tools.h"
#include "workflows/build/shim/trace_writer.h"

static bool send_request(int server, const char* job, const char* program, char** words) {
  char folder[PATH_MAX], *request = NULL;
  size_t size = 0, count = 0;
  FILE* stream = getcwd(folder, sizeof folder) != NULL ? open_memstream(&request, &size) : NULL;
  if (stream == NULL) return false;
  while (words[count] != NULL) ++count;
  fprintf(stream, "%s%c%s%c%s%c%zu%c", job, 0, folder, 0, program, 0, count, 0);
  for (; *words != NULL; ++words) fprintf(stream, "%s%c", *words, 0);
  for (char** entry = environ; *entry != NULL; ++entry) fprintf(stream, "%s%c", *entry, 0);
  const bool sent = fclose(stream) == 0 && send(server, request, size, MSG_NOSIGNAL) > 0;
  free(request);
  return sent;
}

// Also to the end of the file `copy`, if there is one. False when that is not whole.
static bool pass_on(int from, int to, const char* copy) {
  bool whole = true;
  char block[4096];
  for (ssize_t count; (count = TEMP_FAILURE_RETRY(read(from, block, sizeof block))) > 0;) {
    whole &= write(to, block, count) == count;
    if (copy == NULL) continue;
    const int file = open(copy, O_WRONLY | O_CREAT | O_APPEND, 0600);
    whole &= write(file, block, count) == count;
    close(file);
  }
  return whole;
}

// Returns the exit status. Warnings are passed on as they come, since Cargo starts further crates on their word.
static int run_compiler(const char* program, char** words, const char* errors_file, bool* is_whole) {
  int errors[2];
  const int output = memfd_create("output", MFD_CLOEXEC);
  const pid_t child = output >= 0 && pipe2(errors, O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) {
    dup2(output, STDOUT_FILENO);
    dup2(errors[1], STDERR_FILENO);
    syscall(SYS_execve, program, words, environ);
  }
  if (child <= 0) {
    perror(words[0]);
    _exit(126);
  }
  close(errors[1]);
  const bool kept_errors = pass_on(errors[0], STDERR_FILENO, errors_file);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  // The cache holds files and warnings, and nothing else.
  *is_whole = kept_errors && lseek(output, 0, SEEK_END) == 0;
  lseek(output, 0, SEEK_SET);
  pass_on(output, STDOUT_FILENO, NULL);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void compile(const char* job, const char* program, char** words) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  const char* name = getenv(WHYSLOW_SOCKET_VARIABLE);
  snprintf(address.sun_path, sizeof address.sun_path, "%s", name != NULL ? name : "");
  const int server = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  char answer[PATH_MAX] = "", errors_file[PATH_MAX + sizeof WHYSLOW_ERRORS_SUFFIX];
  if (syscall(SYS_connect, server, &address, sizeof address) != 0 || !send_request(server, job, program, words) ||
      TEMP_FAILURE_RETRY(recv(server, answer, sizeof answer - 1, 0)) <= 0) {
    close(server);
    return;
  }
  snprintf(errors_file, sizeof errors_file, "%s" WHYSLOW_ERRORS_SUFFIX, answer + 1);
  if (*answer == kRestored) {
    pass_on((int)syscall(SYS_openat, AT_FDCWD, errors_file, O_RDONLY), STDERR_FILENO, NULL);
    _exit(0);
  }
  setenv(WHYSLOW_TRACE_VARIABLE, answer + 1, 1);
  signal(SIGCHLD, SIG_DFL);
  bool is_whole = true;
  const int status = run_compiler(program, words, errors_file, &is_whole);
  const char end = status != 0 ? kFailed : kSucceeded;
  if ((is_whole || status != 0) && send(server, &end, 1, MSG_NOSIGNAL) > 0) recv(server, answer, 1, 0);
  _exit(status);
}
