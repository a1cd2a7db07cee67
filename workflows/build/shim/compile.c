// A compiler's side of the object cache.
#include <dlfcn.h>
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

// A connected socket, or -1.
static int send_request(enum CompileMessage message, const char* job, const char* program, char* const* words,
                        char* const* environment) {
  char folder[PATH_MAX], *request = NULL;
  size_t size = 0;
  FILE* stream = getcwd(folder, sizeof folder) != NULL ? open_memstream(&request, &size) : NULL;
  if (stream == NULL) return -1;
  fprintf(stream, "%c%s%c%s%c%s%c%zu%c", message, job, 0, folder, 0, program, 0, count_of(words), 0);
  for (; *words != NULL; ++words) fwrite(*words, 1, strlen(*words) + 1, stream);
  for (; *environment != NULL; ++environment) fwrite(*environment, 1, strlen(*environment) + 1, stream);
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  const char* name = getenv(WHYSLOW_SOCKET_VARIABLE);
  snprintf(address.sun_path, sizeof address.sun_path, "%s", name != NULL ? name : "");
  const int server = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  const bool sent = fclose(stream) == 0 && syscall(SYS_connect, server, &address, sizeof address) == 0 &&
                    send(server, request, size, MSG_NOSIGNAL) > 0;
  free(request);
  if (!sent) close(server);
  return sent ? server : -1;
}

struct Answer {
  char* packet;  // To be freed. Null when the socket has closed.
  size_t size;
  char errors_file[PATH_MAX + sizeof WHYSLOW_ERRORS_SUFFIX];
};

// Returns its CompileMessage, or 0.
static int receive_answer(int server, struct Answer* answer) {
  const ssize_t size = TEMP_FAILURE_RETRY(recv(server, NULL, 0, MSG_PEEK | MSG_TRUNC));
  answer->packet = size > 0 ? calloc(size + 1, 1) : NULL;
  if (answer->packet == NULL || recv(server, answer->packet, size, 0) != size) return 0;
  answer->size = size;
  snprintf(answer->errors_file, sizeof answer->errors_file, "%s" WHYSLOW_ERRORS_SUFFIX, answer->packet + 1);
  return *answer->packet;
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

static void show_warnings(const struct Answer* answer) {
  const int file = (int)syscall(SYS_openat, AT_FDCWD, answer->errors_file, O_RDONLY);
  if (file < 0) return;
  pass_on(file, STDERR_FILENO, NULL);
  close(file);
}

static char* next_field(char* field) { return field + strlen(field) + 1; }

// Runs the command of a kRun answer, with all that it prints going to the file of warnings.
static bool run_step(const struct Answer* answer) {
  const pid_t child = fork();
  if (child == 0) {
    char* program = next_field(answer->packet);
    char* count = next_field(program);
    const size_t argument_count = strtoul(count, NULL, 10);
    // The arguments, a null, the environment and a null.
    char** words = calloc(answer->size, sizeof *words);
    size_t filled = 0;
    for (char* field = next_field(count); words != NULL && field < answer->packet + answer->size;
         field = next_field(field)) {
      if (filled == argument_count) ++filled;
      words[filled++] = field;
    }
    const int output =
        (int)syscall(SYS_openat, AT_FDCWD, answer->errors_file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    // The shim's own execvpe would take a launcher out again.
    const __typeof__(&execvpe) plain_execvpe = dlsym(RTLD_NEXT, "execvpe");
    if (words != NULL && dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0) {
      plain_execvpe(program, words, words + argument_count + 1);
    }
    _exit(126);
  }
  int status = -1;
  return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
}

static bool report(int server, bool succeeded) {
  const char message = succeeded ? kSucceeded : kFailed;
  return send(server, &message, 1, MSG_NOSIGNAL) > 0;
}

bool restore(const char* job, const char* program, char* const* words, char* const* environment) {
  const int server = send_request(kRestoreOnly, job, program, words, environment);
  if (server < 0) return false;
  struct Answer answer;
  const bool is_restored = receive_answer(server, &answer) == kRestored;
  if (is_restored) show_warnings(&answer);
  free(answer.packet);
  close(server);
  return is_restored;
}

void compile(const char* job, const char* program, char** words) {
  const int server = send_request(kRestoreOrCompile, job, program, words, environ);
  if (server < 0) return;
  signal(SIGCHLD, SIG_DFL);
  struct Answer answer;
  int message = receive_answer(server, &answer);
  for (; message == kRun; message = receive_answer(server, &answer)) {
    report(server, run_step(&answer));
    free(answer.packet);
  }
  if (message == kRestored) {
    show_warnings(&answer);
    _exit(0);
  }
  if (message == kCompile) setenv(WHYSLOW_TRACE_VARIABLE, answer.packet + 1, 1);
  free(answer.packet);
  if (message != kCompile) {
    close(server);
    return;
  }
  bool is_whole = true;
  const int status = run_compiler(program, words, answer.errors_file, &is_whole);
  char closed = 0;
  if ((is_whole || status != 0) && report(server, status == 0)) recv(server, &closed, 1, 0);
  _exit(status);
}
