// Reports the programs that a process starts and the servers that it calls, which may read files out of sight.
#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "workflows/build/shim/tools.h"
#include "workflows/build/shim/trace_writer.h"

static const char* const kNeeded[] = {"LD_PRELOAD",          "ASAN_OPTIONS",          WHYSLOW_TRACE_VARIABLE,
                                      WHYSLOW_ROOT_VARIABLE, WHYSLOW_SOCKET_VARIABLE, WHYSLOW_JOB_VARIABLE};
enum { kNeededCount = sizeof kNeeded / sizeof *kNeeded };

// All is prepared at the start, because these functions may run after vfork.
static char* assignments[kNeededCount];
static __typeof__(&execvpe) next_execvpe;
static __typeof__(&posix_spawn) next_spawn, next_spawnp;

void start_following(void) {
  for (int index = 0; index < kNeededCount; ++index) {
    const char* value = getenv(kNeeded[index]);
    if (value != NULL && asprintf(&assignments[index], "%s=%s", kNeeded[index], value) < 0) assignments[index] = NULL;
  }
  next_execvpe = dlsym(RTLD_NEXT, "execvpe");
  next_spawn = dlsym(RTLD_NEXT, "posix_spawn");
  next_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
}

static const char* value_in(char* const* environment, const char* name) {
  const size_t length = strlen(name);
  for (; *environment != NULL; ++environment) {
    if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=') return *environment + length + 1;
  }
  return NULL;
}

// SCons and `env -i` clear the environment. Outside the copy that stays so: Bazel shares what it builds there.
static void keep_following(char** environment, size_t count) {
  char folder[PATH_MAX];
  if (value_in(environment, WHYSLOW_TRACE_VARIABLE) == NULL && getcwd(folder, sizeof folder) != NULL &&
      is_in_copy(folder)) {
    for (int index = 0; index < kNeededCount; ++index) {
      if (assignments[index] == NULL || value_in(environment, kNeeded[index]) != NULL) continue;
      environment[count++] = assignments[index];
      environment[count] = NULL;
    }
  }
  const char* preloaded = value_in(environment, kNeeded[0]);
  const char* own = assignments[0] != NULL ? assignments[0] + strlen(kNeeded[0]) + 1 : "";
  if (preloaded == NULL || strstr(preloaded, own) == NULL || value_in(environment, WHYSLOW_TRACE_VARIABLE) == NULL) {
    trace(kUntraced, "/");
  }
}

// Each place that is tried in vain goes into the trace.
static bool find_program(const char* name, bool searches, char path[PATH_MAX]) {
  if (!searches || strchr(name, '/') != NULL) {
    snprintf(path, PATH_MAX, "%s", name);
    return access(path, X_OK) == 0;
  }
  for (const char* list = getenv("PATH"); list != NULL && *list != 0;) {
    const int length = (int)strcspn(list, ":");
    snprintf(path, PATH_MAX, "%.*s%s%s", length, list, length > 0 ? "/" : "", name);
    if (access(path, X_OK) == 0) return true;
    list += length + (list[length] == ':');
  }
  return false;
}

struct Spawn {
  pid_t* child;
  const posix_spawn_file_actions_t* actions;
  const posix_spawnattr_t* attributes;
};

// As if the program had run and succeeded.
static int skip_program(const struct Spawn* spawn) {
  if (spawn == NULL) _exit(0);
  const pid_t child = vfork();  // NOLINT(clang-analyzer-security.insecureAPI.vfork): the child only exits.
  if (child == 0) _exit(0);
  if (spawn->child != NULL) *spawn->child = child;
  return child > 0 ? 0 : errno;
}

// Without `spawn`, in place of this process.
static int start(const char* program, bool searches, char* const* words, char* const* given,
                 const struct Spawn* spawn) {
  if (next_execvpe == NULL) start_following();  // Another library's constructor came first.
  size_t count = count_of(given);
  char* environment[count + kNeededCount + 2];
  for (size_t index = 0; index < count; ++index) environment[index] = given[index];
  // whyslow decides when a launcher acts. It may be linked statically, so this cannot wait until it starts.
  char launcher[sizeof WHYSLOW_LAUNCHER_VARIABLE + PATH_MAX];
  if (count_of(words) > 1 && is_named(program, " ccache sccache ") && is_named(words[1], WHYSLOW_C_COMPILERS)) {
    snprintf(launcher, sizeof launcher, WHYSLOW_LAUNCHER_VARIABLE "=%s", program);
    environment[count++] = launcher;
    program = *++words;
    searches = true;
  }
  environment[count] = NULL;
  keep_following(environment, count);
  char path[PATH_MAX];
  if (find_program(program, searches, path)) {
    trace(kRan, path);
    // These have one thread, and start a child in their own folder.
    const bool is_simple_parent = is_named(program_invocation_name, " make gmake sh dash bash ");
    if (is_simple_parent && *path == '/' && count_of(words) > 0 && restore_before_start(path, words, environment)) {
      return skip_program(spawn);
    }
  }
  if (spawn != NULL) {
    return (searches ? next_spawnp : next_spawn)(spawn->child, program, spawn->actions, spawn->attributes, words,
                                                 environment);
  }
  return searches ? next_execvpe(program, words, environment) : (int)syscall(SYS_execve, program, words, environment);
}

EXPORTED int execve(const char* path, char* const* words, char* const* environment) {
  return start(path, false, words, environment, NULL);
}
EXPORTED int execvpe(const char* name, char* const* words, char* const* environment) {
  return start(name, true, words, environment, NULL);
}
EXPORTED int execv(const char* path, char* const* words) { return execve(path, words, environ); }
EXPORTED int execvp(const char* name, char* const* words) { return execvpe(name, words, environ); }

EXPORTED int posix_spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
                         const posix_spawnattr_t* attributes, char* const words[], char* const environment[]) {
  return start(path, false, words, environment, &(struct Spawn){child, actions, attributes});
}
EXPORTED int posix_spawnp(pid_t* child, const char* name, const posix_spawn_file_actions_t* actions,
                          const posix_spawnattr_t* attributes, char* const words[], char* const environment[]) {
  return start(name, true, words, environment, &(struct Spawn){child, actions, attributes});
}

static bool is_loopback(const struct sockaddr* address) {
  const struct in6_addr* six = &((const struct sockaddr_in6*)address)->sin6_addr;
  if (address->sa_family == AF_INET) return ntohl(((const struct sockaddr_in*)address)->sin_addr.s_addr) >> 24 == 127;
  return IN6_IS_ADDR_LOOPBACK(six) || (IN6_IS_ADDR_V4MAPPED(six) && six->s6_addr[12] == 127);
}

// These look up users and hosts.
static bool is_name_service(const struct sockaddr_un* address) {
  const char* const folders[] = {"/run/systemd/", "/run/dbus/", "/var/run/nscd/", "/var/lib/sss/"};
  for (size_t index = 0; index < sizeof folders / sizeof *folders; ++index) {
    if (strncmp(address->sun_path, folders[index], strlen(folders[index])) == 0) return true;
  }
  return false;
}

EXPORTED int connect(int socket, __CONST_SOCKADDR_ARG to, socklen_t length) {
  const __typeof__(&connect) next = dlsym(RTLD_NEXT, "connect");
  const int result = next(socket, to, length);
  if (result != 0 && errno != EINPROGRESS) return result;
  const struct sockaddr* address = to.__sockaddr__;
  if (address->sa_family == AF_UNIX && !is_name_service(to.__sockaddr_un__)) trace(kUntraced, "/");
  if (address->sa_family == AF_INET || address->sa_family == AF_INET6) {
    trace(is_loopback(address) ? kUntraced : kDownloaded, "/");
  }
  return result;
}
