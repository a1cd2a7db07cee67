#include "profilers/agent/processes.h"

#include <alloca.h>
#include <spawn.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "profilers/agent/agent.h"
#include "profilers/agent/emit.h"
#include "profilers/agent/exec_family.h"
#include "profilers/agent/threads.h"
#include "profilers/agent/timer.h"

namespace whyslow::agent {
namespace {

constexpr char kPreloadVariable[] = "LD_PRELOAD";

char ring_entry[96];
char preload_entry[sizeof kPreloadVariable + PATH_MAX];
const char* const agent_path = preload_entry + sizeof kPreloadVariable;

// Not getenv, which a shell replaces with its own.
const char* value_in(Words environment, const char* name) {
  const std::size_t length = std::strlen(name);
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    if (std::strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
      return *environment + length + 1;
  }
  return nullptr;
}

// Calls `start` with an environment that loads the agent. It uses only the stack, because it may run after vfork.
template <typename Start>
auto with_agent(Words environment, Start start) {
  if (process.ring == nullptr || *agent_path == '\0') return start(environment);
  const char* preload = value_in(environment, kPreloadVariable);
  const bool has_agent = preload != nullptr && std::strstr(preload, agent_path) != nullptr;
  const char* ring = value_in(environment, kRingVariable);
  // Another ring means that the program is itself whyslow, with a benchmark of its own.
  if (ring != nullptr && (has_agent || std::strcmp(ring, ring_entry + sizeof kRingVariable) != 0))
    return start(environment);

  std::size_t count = 0;
  while (environment != nullptr && environment[count] != nullptr) ++count;
  auto** entries = static_cast<char**>(alloca((count + 3) * sizeof(char*)));
  char** next = entries;
  for (std::size_t at = 0; at < count; ++at) {
    if (has_agent || environment[at] + sizeof kPreloadVariable != preload) *next++ = environment[at];
  }
  if (ring == nullptr) *next++ = ring_entry;
  if (preload == nullptr) {
    *next++ = preload_entry;  // Not on the stack: during system(), another thread's setenv may copy the pointer.
  } else if (!has_agent) {
    *next = static_cast<char*>(alloca(std::strlen(preload_entry) + std::strlen(preload) + 2));
    stpcpy(stpcpy(stpcpy(*next++, preload_entry), ":"), preload);
  }
  *next = nullptr;
  return start(entries);
}

// A child of vfork shares its parent's memory and must leave the agent's state alone.
bool is_own_process() { return process.ring != nullptr && getpid() == process.pid; }

template <typename Exec>
int replace_image(Words environment, Exec exec) {
  if (!is_own_process()) return with_agent(environment, exec);
  stop_timer();
  emit_mappings_if_needed();
  return_allocation_totals();
  emit({.kind = RecordKind::ended, .subject = 1});
  const int result = with_agent(environment, exec);
  const KeepErrno keep;
  emit_mappings({.kind = RecordKind::remapped});
  forget_allocation_totals();
  start_timer(true);
  return result;
}

// system and popen read `environ` themselves.
template <typename Start>
auto with_agent_in_environ(Start start) {
  return with_agent(environ, [&](Words environment) {
    char** const original = environ;
    if (environment == original) return start();
    environ = const_cast<char**>(environment);
    const auto result = start();
    if (environ == environment) environ = original;
    return result;
  });
}

[[gnu::destructor]] void end_process() {
  if (!is_own_process()) return;
  emit_mappings_if_needed();
  return_allocation_totals();
  emit_cpu_total();
  emit({.kind = RecordKind::ended});
}

}  // namespace

const char* remember_environment() {
  const char* path = value_in(environ, kRingVariable);
  if (path == nullptr || std::strlen(path) + sizeof kRingVariable >= sizeof ring_entry) return nullptr;
  stpcpy(stpcpy(stpcpy(ring_entry, kRingVariable), "="), path);
  if (Dl_info agent{}; dladdr(ring_entry, &agent) != 0) {
    stpcpy(stpcpy(stpcpy(preload_entry, kPreloadVariable), "="), agent.dli_fname);
  }
  return path;
}

WRAP_EXEC_FAMILY(replace_image)

#define WRAP_SPAWN(name)                                                                                            \
  WRAP(int, name,                                                                                                   \
       (pid_t * pid, const char* file, const posix_spawn_file_actions_t* actions, const posix_spawnattr_t* options, \
        Words words, Words environment)) {                                                                          \
    return with_agent(environment,                                                                                  \
                      [&](Words given) { return NEXT(name)(pid, file, actions, options, words, given); });          \
  }
WRAP_SPAWN(posix_spawn)
WRAP_SPAWN(posix_spawnp)

WRAP(int, system, (const char* line)) {
  return with_agent_in_environ([&] { return NEXT(system)(line); });
}
WRAP(FILE*, popen, (const char* line, const char* mode)) {
  return with_agent_in_environ([&] { return NEXT(popen)(line, mode); });
}

WRAP(void, _exit, (int status)) {
  end_process();
  NEXT(_exit)(status);
}
WRAP(void, _Exit, (int status)) { wrapped__exit(status); }

// dlopen is not wrapped: it searches the RUNPATH of its caller.
WRAP(int, dlclose, (void* library)) {
  emit_mappings_if_needed();
  const int result = NEXT(dlclose)(library);
  if (process.ring != nullptr) emit_mappings({.kind = RecordKind::remapped});
  return result;
}

}  // namespace whyslow::agent
